package linetally.agent.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.source.record.Asked;
import linetally.agent.source.record.SourceRecord;

/**
 * The kinds of record that a source's {@code where} has skipped for lack of a field. The name may
 * be misspelled, or the station may have renamed the field, and then every part is skipped. So each
 * kind is in doubt until a record with that field comes after it. If the field was asked for on
 * purpose, any record that is kept will do. On a topic that has had parts, it must come on that
 * topic, because one device of several may have changed. Its JSON is its stored form.
 *
 * @param where a digest of that setting
 * @param harmless those that are no longer in doubt, such as a heartbeat; the newest first
 * @param topics the first that have had a record which was kept
 */
record WhereNames(
    @JsonProperty("where") String where,
    @JsonProperty("inDoubt") List<Lack> inDoubt,
    @JsonProperty("harmless") List<Lack> harmless,
    @JsonProperty("topics") List<String> topics) {
  static final String MARK = "/where";
  private static final int MAX_KINDS = 50;
  private static final int MAX_TOPICS = 200;

  record Lack(
      @JsonProperty("field") String field,
      @JsonProperty("kind") String kind,
      @JsonProperty("onPurpose") boolean onPurpose,
      @JsonProperty("topic") String topic) {
    Lack onAnyTopic() {
      return new Lack(field, kind, onPurpose, "");
    }
  }

  static WhereNames read(String stored) {
    return stored.isEmpty()
        ? new WhereNames("", List.of(), List.of(), List.of())
        : Json.read(stored, WhereNames.class);
  }

  Optional<String> unseen() {
    return inDoubt.stream().map(Lack::field).findFirst();
  }

  /** Takes in a batch, and has its commit keep the result. */
  WhereNames after(SourceCommit commit) {
    WhereNames names = this;
    for (SourceRecord record : commit.batch.items()) {
      Asked asked = record.asked();
      if (asked == null) {
        continue;
      }
      if (!asked.where().equals(names.where)) {
        if (names.unseen().isPresent() && !asked.canBeReadAgain()) {
          String what =
              "The source's where has skipped records for lack of the field %s, which no later"
                  + " record had. They cannot be read again.";
          commit.add(
              Gap.of(
                  commit.state.continuity().readUntil(),
                  commit.now.toEpochMilli(),
                  what.formatted(names.unseen().get())));
        }
        names = new WhereNames(asked.where(), List.of(), List.of(), List.of());
      }
      names = names.after(asked, !record.isSkipped());
    }
    if (!names.equals(this)) {
      commit.mark(MARK, Json.write(names));
    }
    return names;
  }

  private WhereNames after(Asked asked, boolean isKept) {
    String topic = topics.contains(asked.topic()) ? asked.topic() : "";
    boolean isNewTopic = isKept && !topic.equals(asked.topic()) && topics.size() < MAX_TOPICS;
    if (inDoubt.isEmpty() && asked.absent().isEmpty() && !isNewTopic) {
      return this;
    }
    Set<String> found =
        asked.found().stream().map(WhereNames::shortened).collect(Collectors.toSet());
    List<Lack> all =
        Stream.concat(
                inDoubt.stream(),
                asked.absent().stream()
                    .map(
                        field ->
                            new Lack(
                                shortened(field),
                                asked.kind(),
                                !asked.compared().contains(field),
                                topic)))
            .filter(lack -> !harmless.contains(lack.onAnyTopic()))
            .distinct()
            .toList();
    Predicate<Lack> isOver =
        lack ->
            (lack.topic().isEmpty() || lack.topic().equals(topic))
                && (found.contains(lack.field()) || (isKept && lack.onPurpose()));
    return new WhereNames(
        where,
        all.stream().filter(isOver.negate()).limit(MAX_KINDS).toList(),
        Stream.concat(all.stream().filter(isOver).map(Lack::onAnyTopic), harmless.stream())
            .limit(MAX_KINDS)
            .toList(),
        isNewTopic ? Stream.concat(topics.stream(), Stream.of(asked.topic())).toList() : topics);
  }

  private static String shortened(String field) {
    return Ascii.truncate(field, 80, "...");
  }
}
