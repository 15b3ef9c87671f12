package linetally.agent.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import linetally.agent.Events;
import linetally.agent.settings.BadSetting;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteStatementTest {
  private static SiteStatement read(String statement) {
    return SiteStatement.read(
        Events.section("statement: |-\n  " + statement + "\nparameters: {a: '{data.a}'}"));
  }

  @Test
  void onlyANameInTheCodeIsAValue() {
    SiteStatement statement =
        read("UPDATE \"t;:x\" SET b = ':x; commit?', c = :a::int, d = :a /* :y */; ");
    assertThat(String.join("#", statement.parts()))
        .isEqualTo("UPDATE \"t;:x\" SET b = ':x; commit?', c = #::int, d = # /* :y */");
    assertThat(statement.names()).containsExactly("a", "a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
INSERT INTO t VALUES (:a); COMMIT      | must be one
BEGIN book(:a) END                     | must be one
TRUNCATE t                             | must be one
INSERT IGNORE INTO t VALUES (:a)       | IGNORE
INSERT INTO t VALUES (?)               | by name
INSERT INTO t VALUES (:a, '{data.b}')  | by name
INSERT INTO t VALUES (:a, :aa)         | :aa, which is not among the parameters
INSERT INTO t VALUES (1)               | is not used
""")
  void aMistakeIsNamed(String statement, String cause) {
    assertThatThrownBy(() -> read(statement))
        .isInstanceOf(BadSetting.class)
        .hasMessageContaining(cause);
  }
}
