package linetally.agent;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.spi.StoreSettings;
import linetally.agent.adapter.spi.Target;
import linetally.agent.adapter.spi.TargetSettings;
import linetally.agent.delivery.send.Sender;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LastLookup;
import linetally.agent.rules.LookupRound;
import linetally.agent.rules.Permission;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.SendGate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final JavaClasses AGENT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("linetally");

  /** What every package but these four may import. */
  private static final String BASE = "support event rules support.text ";

  /** A name that ends in two dots stands for its sub-packages too. */
  private static String[] packages(String names) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToStream(names)
        .map(name -> "linetally.agent." + name)
        .toArray(String[]::new);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          support.settings      | support.settings
          support.files         | support.files
          operation.incident    | operation.incident
          receiver              | receiver
          ledger                | ledger operation.audit operation.incident
          ledger.derby          | ledger.. operation.audit operation.incident
          operation.audit       | operation.audit
          operation.notice      | operation.notice review.status delivery adapter.spi operation.incident support.files support.settings
          operation.fleet       | operation.fleet review.status review review.files.. ledger operation.audit operation.incident support.files
          source.expression     | source.expression
          source.record         | source.record source.expression support.files support.settings
          source source.expression source.record source.plc | source source.expression source.record source.plc ledger operation.incident support.files support.settings
          source.file           | source.file source.record support.files
          adapter.spi           | adapter.spi source source.record support.settings
          source.polling        | source.polling adapter.spi source ledger
          delivery..            | delivery.. adapter.spi ledger operation.incident
          adapter..             | adapter.. source source.file source.expression source.record source.plc ledger receiver support.files support.settings
          operation.users       | operation.users ledger
          review                | review delivery ledger support.settings
          review.balance        | review.balance review source.polling source adapter.spi ledger support.files support.settings
          review.status         | review.status review.balance delivery source.polling source ledger operation.incident
          source.preview        | source.preview adapter.spi source ledger
          review.files..        | review review.files.. operation.audit review.balance ledger support.files
          operation.maintenance | operation.maintenance review delivery.. source adapter.spi ledger operation.incident support.files support.settings
          app.config            | app.config operation.notice operation.maintenance review.balance review source source.expression adapter.spi ledger support.settings
          web..                 | web.. operation.audit review.status source.preview operation.users operation.maintenance review.balance review review.files.. delivery.. source.polling source adapter.spi ledger operation.incident support.files support.settings
          """)
  void importsPointInward(String from, String allowed) {
    importsOnly(from, BASE + allowed);
  }

  @ParameterizedTest
  @CsvSource({
    "support, support",
    "event, event",
    "rules, rules event support",
    "support.text, support.text event support"
  })
  void theBaseImportsLess(String from, String allowed) {
    importsOnly(from, allowed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mqtt", "opcua", "sql", "http", "folder", "mail"})
  void anAdapterIsKnownOnlyToTheWiringAndTheCommands(String name) {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("adapter." + name + ".. app operation.check cli"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("adapter." + name + ".."))
        .check(AGENT);
  }

  @Test
  void derbyIsKnownOnlyToTheWiringAndTheCommands() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("ledger.derby app cli"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("ledger.derby"))
        .check(AGENT);
  }

  @Test
  void nothingOutsideTheAdaptersKnowsASourceATargetOrAStoreByItsClass() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("adapter.."))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(packages("adapter.."))
                .and(resideOutsideOfPackage("..adapter.spi"))
                .and(resideOutsideOfPackage("..adapter.store"))
                .and(
                    assignableTo(Source.class)
                        .or(assignableTo(Target.class))
                        .or(assignableTo(StoreQuery.class))
                        .or(assignableTo(SourceSettings.class))
                        .or(assignableTo(TargetSettings.class))
                        .or(assignableTo(StoreSettings.class))))
        .check(AGENT);
  }

  private static void importsOnly(String from, String allowed) {
    classes()
        .that()
        .resideInAnyPackage(packages(from))
        .should()
        .onlyDependOnClassesThat(
            resideOutsideOfPackage("linetally..").or(resideInAnyPackage(packages(allowed))))
        .check(AGENT);
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.derby.., ledger.derby",
    "org.flywaydb.., ledger.derby",
    "java.sql.., ledger.derby adapter.sql..",
    "net.sf.jsqlparser.., adapter.sql",
    "org.eclipse.paho.., adapter.mqtt",
    "org.eclipse.milo.., adapter.opcua..",
    "io.netty.., adapter.opcua.client",
    "io.javalin.., web..",
    "org.yaml.., support.settings",
    "org.apache.hc.., adapter.http",
    "jakarta.mail.., adapter.mail",
    "com.dashjoin.., source.expression",
    "org.dhatim.., review.files.export",
    "io.micrometer.., operation.maintenance",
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
  void theRulesHaveNoInputOutputClockOrThread() {
    String allowed =
        String.join(
            "|",
            "linetally.agent.(rules|event).*",
            "linetally.agent.support.(Backoff|Words)",
            "java.lang.(?!System$|Thread$|Runtime$).*",
            "java.util.(?!concurrent|Date|Calendar|Random$).*",
            "java.time.(?!Clock|InstantSource).*",
            "java.math.*",
            "java.nio.charset.*",
            "com.fasterxml.jackson.*",
            "com.google.common.(base|collect|hash).*",
            "org.jspecify.*",
            "\\[.*");
    classes()
        .that()
        .resideInAPackage("..rules")
        .should()
        .onlyDependOnClassesThat()
        .haveNameMatching(allowed)
        .check(AGENT);
    noClasses()
        .that()
        .resideInAPackage("..rules")
        .should()
        .callMethodWhere(target(name("now")).and(target(owner(resideInAPackage("java.time")))))
        .check(AGENT);
  }

  @Test
  void onlyTheSendGateMakesAnAttempt() {
    assertThat(callers(HistoryEvent.AttemptStarted.class, "<init>")).containsOnly(SendGate.class);
    assertThat(callers(Permission.class, "<init>"))
        .extracting(Class::getSimpleName)
        .containsOnly("Permission", "ResendRules", "AppliedDecision");
    assertThat(callers(LastLookup.class, "<init>"))
        .containsOnly(LastLookup.class, LookupRound.class);
    assertThat(callers(SendGate.class, "attempt")).containsOnly(Sender.class);
    assertThat(callers(ConnectionState.Up.class, "send")).containsOnly(Sender.class);
  }

  @Test
  void onlyALookupRoundMakesPartOfAProof() {
    assertThat(callers(HistoryEvent.LookedUp.class, "<init>")).containsOnly(LookupRound.class);
  }

  @Test
  void eachPieceOfARoutesStateHasOneOwner() {
    fields()
        .that()
        .areDeclaredInClassesThat()
        .resideInAnyPackage(packages("delivery.. rules"))
        .and()
        .areNotFinal()
        .should()
        .bePrivate()
        .check(AGENT);
    assertThat(callers(ActiveDelivery.class, "append")).containsOnly(RouteState.class);
    assertThat(callers(RouteLedger.class, "commit")).containsOnly(RouteState.class);
    assertThat(callers(RouteEvidence.class, "<init>")).containsOnly(RouteEvidence.class);
  }

  /** The classes that call, or refer to, a method or a constructor. */
  private static List<Class<?>> callers(Class<?> owner, String name) {
    return AGENT.get(owner).getAccessesToSelf().stream()
        .filter(access -> access.getName().equals(name))
        .<Class<?>>map(access -> access.getOriginOwner().reflect())
        .toList();
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("linetally.agent.(**)").should().beFreeOfCycles().check(AGENT);
  }
}
