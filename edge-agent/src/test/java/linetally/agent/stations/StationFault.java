package linetally.agent.stations;

/** What can go wrong in a seed. A station ignores what cannot happen to its kind. */
enum StationFault {
  ORDERLY_RESTART,
  KILL,
  /** Just before or after a commit. */
  CRASH,
  LEDGER_RESTORED,
  PC_REBUILT,
  PC_CLOCK_STEPS,
  /** Also a share that is not mounted. */
  LINK_DOWN,
  /**
   * A cold start, a counter's reset, a broker that loses its sessions, or a file that is started
   * anew.
   */
  RESET,
  OLD_PERSISTENT_DATA,
  FALSE_ZERO,
  STATION_CLOCK_STICKS,
  STATION_CLOCK_STEPS,
  SETTINGS_CHANGE,
  /** More parts at once than a poll or a queue takes. */
  BURST,
  /** A write to the PLC acts, and its answer does not come. */
  REPLY_LOST,
  /** A device repeats a message, a PLC presents an old part, or a person copies a file. */
  REPEAT,
  SPREADSHEET_COPY,
  ROTATION,
  FILE_REMOVED,
  /** A field keeps changing while its part waits, and the agent's answers show late. */
  VALUES_MOVE,
  /** A person takes a scrap part off the counter. */
  STEP_BACK,
  ORDER_CHANGES,
  /** A scanner counts from 1 again, and scans the same article. */
  NUMBERS_RESTART,
  /** A tester writes into the folder of an earlier day. */
  LATE_RESULT,
  /** A tester stops in the middle of a row or a record, or leaves NUL bytes in its place. */
  POWER_LOSS
}
