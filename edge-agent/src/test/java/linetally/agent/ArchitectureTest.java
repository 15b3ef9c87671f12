package linetally.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses AGENT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("linetally");

  private static String[] packages(String names) {
    return Splitter.on(' ')
        .splitToStream(names)
        .map(name -> "linetally.agent." + name)
        .toArray(String[]::new);
  }

  @ParameterizedTest
  @CsvSource({
    "event, event",
    "support, support",
    "record, record settings event rules",
    "plc, plc intake record ledger support event",
    "rules, rules",
    "settings, settings event",
    "ledger, ledger event rules",
    "intake, intake record support settings ledger event rules",
    "delivery, delivery support ledger event rules",
    "review, review delivery ledger settings event rules",
    "files, files event",
    "balance, balance intake support files review delivery ledger settings event rules",
    "exchange, exchange balance files review delivery ledger event rules",
    "folder, folder record ledger support files intake settings event",
    "receiver, receiver support delivery event",
    "mqtt, mqtt record support receiver intake ledger delivery settings event rules",
    "opcua, opcua plc record support intake ledger delivery settings event rules",
    "sql, sql receiver ledger delivery settings event rules",
    "rest, rest delivery settings event rules",
    "upkeep, upkeep support files review intake delivery ledger settings event rules",
    "console, console support web balance exchange files review intake delivery ledger event rules",
    "web, web support balance exchange upkeep files folder review intake delivery ledger settings"
        + " event rules"
  })
  void importsPointInward(String from, String allowed) {
    classes()
        .that()
        .resideInAnyPackage(packages(from))
        .should()
        .onlyDependOnClassesThat(
            JavaClass.Predicates.resideOutsideOfPackage("linetally..")
                .or(JavaClass.Predicates.resideInAnyPackage(packages(allowed))))
        .check(AGENT);
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.derby.., ledger",
    "org.flywaydb.., ledger",
    "java.sql.., ledger sql",
    "org.eclipse.paho.., mqtt",
    "org.eclipse.milo.., opcua",
    "io.netty.., opcua",
    "io.javalin.., web console",
    "org.yaml.., settings",
    "org.apache.poi.., exchange",
    "org.dhatim.., exchange",
    "io.micrometer.., upkeep",
    "picocli.., cli"
  })
  void aLibraryStaysInItsPackage(String library, String owners) {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages(owners))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(AGENT);
  }

  @Test
  void theRulesHaveNoInputOutputClockOrLibrary() {
    classes()
        .that()
        .resideInAPackage("..rules")
        .should()
        .onlyDependOnClassesThat()
        .haveNameMatching(
            "linetally\\.agent\\.rules\\..*|java\\.lang\\.(?!System$|Thread$).*|java\\.util\\.(?!concurrent|Date|Calendar|Random).*|java\\.time\\.Duration|org\\.jspecify\\..*|\\[.*")
        .check(AGENT);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("linetally.agent.(*)").should().beFreeOfCycles().check(AGENT);
  }
}
