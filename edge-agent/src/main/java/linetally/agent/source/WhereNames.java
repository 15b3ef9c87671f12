package linetally.agent.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.source.record.Asked;
import linetally.agent.source.record.SourceRecord;

/**
 * Which of the fields that a source's {@code where} asks for any record has had. One that none has
 * had may be misspelled, and would skip every part. Its JSON is its stored form.
 *
 * @param where a digest of that setting
 * @param lacking the fields for whose lack a record was skipped
 */
record WhereNames(
    @JsonProperty("where") String where,
    @JsonProperty("found") Set<String> found,
    @JsonProperty("lacking") Set<String> lacking) {
  static final String MARK = "/where";
  private static final int MAX_NAMES = 50;

  static WhereNames read(String stored) {
    return stored.isEmpty()
        ? new WhereNames("", Set.of(), Set.of())
        : Json.read(stored, WhereNames.class);
  }

  Optional<String> unseen() {
    return Sets.difference(lacking, found).stream().findFirst();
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
              "The source's where has skipped records for lack of the field %s, which none of them"
                  + " had. They cannot be read again.";
          commit.add(
              Gap.of(
                  commit.state.continuity().readUntil(),
                  commit.now.toEpochMilli(),
                  what.formatted(names.unseen().get())));
        }
        names = new WhereNames(asked.where(), Set.of(), Set.of());
      }
      names =
          new WhereNames(
              names.where, with(names.found, asked.found()), with(names.lacking, asked.lacking()));
    }
    if (!names.equals(this)) {
      commit.mark(MARK, Json.write(names));
    }
    return names;
  }

  private static Set<String> with(Set<String> known, Set<String> more) {
    if (known.containsAll(more) || known.size() >= MAX_NAMES) {
      return known;
    }
    Set<String> all = new TreeSet<>(known);
    more.stream().limit(MAX_NAMES).forEach(name -> all.add(Ascii.truncate(name, 80, "...")));
    return all;
  }
}
