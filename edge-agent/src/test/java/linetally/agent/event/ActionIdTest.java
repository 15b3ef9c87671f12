package linetally.agent.event;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ActionIdTest {
  /**
   * The value is the first 128 bits of the SHA-256 of "ulm\nline3/st40\nB17-000123". Stores hold it
   * for good.
   */
  @Test
  void theDerivationNeverChanges() {
    assertThat(ActionId.derive("ulm", "line3/st40", "B17-000123").text())
        .isEqualTo("CS3UAWEUFBUHG5QEOQOUEJ57AA");
  }

  @Test
  void movingTextBetweenThePartsGivesAnotherId() {
    assertThat(
            List.of(
                ActionId.derive("ulm", "a", "bc"),
                ActionId.derive("ulm", "ab", "c"),
                ActionId.derive("ulma", "b", "c")))
        .doesNotHaveDuplicates();
  }

  @Property(seed = "1", tries = 300)
  void everyIdFitsAPlcStringAndComesBackFromItsBytes(@ForAll @Size(16) byte[] bytes) {
    ActionId id = ActionId.fromBytes(bytes);
    assertThat(id.text()).matches("[A-Z][A-Z0-9]{25}");
    assertThat(id.toBytes()).isEqualTo(bytes);
    assertThat(ActionId.parse(" " + Ascii.toLowerCase(id.text()) + "   ")).contains(id);
    assertThat(ActionId.parse(id.text().substring(0, 20))).isEmpty();
  }
}
