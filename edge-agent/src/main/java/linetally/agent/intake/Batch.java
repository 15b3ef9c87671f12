package linetally.agent.intake;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import linetally.agent.ledger.Gap;
import org.jspecify.annotations.Nullable;

/** What a source commits in one transaction. */
public final class Batch {
  final List<Item> items = new ArrayList<>();
  final List<Gap> gaps = new ArrayList<>();
  @Nullable Record cursor;
  @Nullable String lostTrack;

  public Batch add(Item item) {
    items.add(item);
    return this;
  }

  public Batch gap(@Nullable Long from, @Nullable Long to, String detail) {
    gaps.add(new Gap(System.currentTimeMillis(), from, to, detail));
    return this;
  }

  /** Sets the source's position. The record's component names are its stored form. */
  public Batch cursor(Record position) {
    cursor = position;
    return this;
  }

  /** Opens an incident: the source is not where it was left. */
  public Batch lostTrack(String sentence) {
    lostTrack = sentence;
    return this;
  }

  public List<Item> items() {
    return Collections.unmodifiableList(items);
  }

  public List<Gap> gaps() {
    return Collections.unmodifiableList(gaps);
  }

  public @Nullable Record cursor() {
    return cursor;
  }

  public boolean hasLostTrack() {
    return lostTrack != null;
  }
}
