package linetally.agent.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import linetally.agent.event.ActionId;

/** An open ledger. Every method returns only once what it wrote is on disk. */
public interface Ledger extends AutoCloseable {
  /**
   * Reads every row and every index, in small steps between the other work. Returns how many events
   * it has.
   *
   * @param progress told after each step. It may pause, or throw to end the work.
   * @throws LedgerFault.Damaged at the first damage, which also stops the ledger
   */
  long verify(Consumer<String> progress);

  /** Puts the high-water mark on disk. Until then a power cut can leave it behind. */
  void syncMark();

  /** The route's part of the ledger, which is made at its first use. */
  RouteLedger route(String name);

  /** Gives a route a name that none has. Call it before the route's loop starts. */
  void renameRoute(String from, String to);

  /** Every route that the ledger has ever had. */
  List<String> routeNames();

  /**
   * Records the events in order. After a crash before it returns, some may be recorded.
   *
   * @throws LedgerFault if one is new and the disk is down to its reserve. None is recorded then.
   */
  List<RecordResult> record(List<NewEvent> newEvents);

  /** What {@link #record} would make of each arrival if it came alone. Nothing is recorded. */
  List<RecordResult> preview(List<NewEvent> newEvents);

  /** A source's part of the ledger. */
  SourceRecords source(String name);

  /** Gives the visitor every source's fingerprints, in the order of their hashes. */
  void eachFingerprint(BiConsumer<HashCode, String> visitor);

  /** Whether the action id has been recorded, purged since or not. */
  boolean knows(ActionId actionId);

  Set<ActionId> known(List<ActionId> actionIds);

  /** The event's first delivery, unless it is unknown or purged. */
  Optional<Delivery> find(ActionId actionId);

  /** All deliveries of the event that are not purged. Its first comes first. */
  List<Delivery> deliveries(ActionId actionId);

  /**
   * Reads the first deliveries of the events that exist, a page at a time, and keeps only what is
   * wanted of each.
   */
  <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted);

  /** The same for their deliveries on one route. */
  <T> Map<ActionId, T> find(String route, List<ActionId> actionIds, Function<Delivery, T> wanted);

  /** The events that name this one in {@code corrects}; at most a hundred. */
  List<ActionId> correctionsOf(ActionId actionId);

  CaseReader cases();

  EventSearch search();

  /**
   * Reads the events, newest first.
   *
   * @param cursor where an earlier reading has stopped, or nothing
   */
  NewestEvents newest(String cursor);

  LedgerAudit audit();

  LedgerBalances balances();

  HistoryMerger merger();

  PurgedEvents purged();

  Purger purger();

  Disk disk();

  /** Has the disk note how much of the ledger's files is in use, and how much is free. */
  void measure(long monotonicMillis);

  /** Copies the ledger to {@code ledger} in a folder, while all other work goes on. */
  void backUp(Path folder) throws IOException;

  /** Verifies what {@link #backUp} has written. That changes the copy's files. */
  void verifyCopy(Path folder, Consumer<String> progress);

  /** Returns once the ledger's thread has come round. */
  void awaitTurn();

  /** Every source that the ledger has ever had. */
  List<String> sourceNames();

  /** A checkpoint, a source's state or a history, as the ledger stores it. */
  JsonNode storedForm(Object value);

  /** The business keys of one route's deliveries. */
  KeyLedger keys(String route);

  /** Gives a dump every claim, as the entry's hash and the event. */
  void eachClaim(BiConsumer<HashCode, ActionId> visitor);

  /** Where it last ran, if it has. */
  Optional<HostIdentity> host();

  void setHost(HostIdentity host);

  LedgerUsers users();

  /** Completes if a commit fails, or damage shows. The process must then stop. */
  CompletableFuture<LedgerFault> failure();

  @Override
  void close();
}
