# MQTT to the plant's broker, read back from the MES database. docs/configuration.md has every key.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent

http:
  listen: 127.0.0.1:8470        # The default.

connections:
  broker:
    type: mqtt
    url: tcp://127.0.0.1:1883   # ssl:// for TLS, with ca-file for the plant's own authority.
    version: 5                  # Or 3.1.1, which cannot tell the agent that a topic is denied.
  mes:
    type: sql
    url: jdbc:postgresql://127.0.0.1/mes
    user: reader                # It needs SELECT and nothing else.
    password-file: mes.password

routes:
  - name: parts
    match: {type: "part.*"}
    target:
      type: mqtt
      connection: broker
      topic: "ulm/line3/{type}"
      # Without a payload, the event goes as a CloudEvent with the added attribute actionid.
      payload: {action_id: "{action_id}", serial: "{data.serial}", quantity: "{data.quantity}"}
      # If the table has a unique key on action_id, say so, and lost messages are mended unaided:
      # deduplicates: forever
    store:
      type: sql
      connection: mes
      # Return every row. DISTINCT or a join would hide or invent duplicates.
      query: >
        SELECT action_id, id AS entry_id, serial, quantity
        FROM part_event WHERE action_id IN (:action_ids)
      # Optional: lets the balance list rows that were entered by hand.
      range-query: >
        SELECT action_id, id AS entry_id FROM part_event
        WHERE line = 'line3' AND made >= :from AND made < :to
      compare: [serial, quantity]
      sync-delay: 30s           # How long an entry normally takes to show, with room to spare.
      confidence: presence      # The default: never resend. Read docs/guarantee.md before you change it.
      retention: forever
    # The defaults:
    max-attempts: 3
    max-unconfirmed: 500
    send-timeout: 10s
    review-after: 90s
    recheck-after: 5m

time-zone: Europe/Berlin        # For shifts and local times.
balance:
  shifts: {early: 06:00-14:00, late: 14:00-22:00, night: 22:00-06:00}
  export: true                  # Each finished shift's balance goes to the share.
review:
  separator: ";"                # What spreadsheets in this plant expect.
  export: {folder: /mnt/linetally/cases, every: 15m}   # It needs the file linetally.share in it.
  inbox: {folder: /mnt/linetally/decisions}
