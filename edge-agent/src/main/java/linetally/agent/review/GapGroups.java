package linetally.agent.review;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Ledger;

/** Puts the open gaps of one restart or outage together, whatever their sources. */
public final class GapGroups {
  private static final int MAX_PER_SOURCE = 100;

  /** The sources of one PC lose and find their stations within this time of each other. */
  private static final long NEAR = Duration.ofMinutes(2).toMillis();

  /** An open gap of a source. */
  public record Member(String source, GapEntry entry) {
    /** A gap with a number needs an answer of its own. */
    private boolean goesWith(Member other) {
      Gap one = entry.gap();
      Gap two = other.entry.gap();
      return !one.showsAWrongCount()
          && !two.showsAWrongCount()
          && Math.abs(one.end() - two.end()) <= NEAR
          && Math.abs(requireNonNullElse(one.start(), 0L) - requireNonNullElse(two.start(), 0L))
              <= NEAR
          && one.overlaps(requireNonNullElse(two.start(), 0L), two.end() + 1);
    }
  }

  private GapGroups() {}

  /** The groups of each source's oldest open gaps. */
  public static List<List<Member>> of(Ledger ledger, Collection<String> sources) {
    List<List<Member>> groups = new ArrayList<>();
    for (String source : sources) {
      for (GapEntry entry : ledger.source(source).gaps().open(MAX_PER_SOURCE)) {
        Member member = new Member(source, entry);
        groups.stream()
            .filter(group -> group.get(0).goesWith(member))
            .findFirst()
            .ifPresentOrElse(
                group -> group.add(member), () -> groups.add(Lists.newArrayList(member)));
      }
    }
    return groups;
  }
}
