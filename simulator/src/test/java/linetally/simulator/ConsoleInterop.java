package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Fault;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/** The console in Chromium. */
class ConsoleInterop extends PlantScenario {
  private static ChromeDriver browser;

  private static File onPath(String program) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(System.getenv("PATH"))
        .map(bin -> new File(bin, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow();
  }

  @BeforeAll
  static void open() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--window-size=1024,768",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync");
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            Servers.ROOT ? options.addArguments("--no-sandbox") : options);
    browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(20));
  }

  @AfterAll
  static void quit() {
    browser.quit();
  }

  @AfterEach
  void nothingBrokeThePolicy() {
    assertThat(browser.manage().logs().get("browser").getAll())
        .extracting(LogEntry::getMessage)
        .noneMatch(line -> line.contains("Content Security Policy") || line.contains("Uncaught"));
    browser.get("about:blank");
  }

  private static WebElement the(String selector) {
    return browser.findElement(By.cssSelector(selector));
  }

  private static void sees(String... texts) {
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat((String) browser.executeScript("return document.body.innerText"))
                    .contains(texts));
  }

  private void signIn(String name, String role) throws IOException {
    site.person(name, role);
    browser.get(site.agent.url().toString());
    the("[name=name]").sendKeys(name, Keys.TAB, name + name, Keys.ENTER);
    sees("Is everything counted?");
  }

  private static void find(String serial) {
    browser.findElement(By.linkText("Search")).click();
    the("[name=q]").sendKeys(serial, Keys.ENTER);
    the("tbody a").sendKeys(Keys.ENTER);
    sees("Timeline");
  }

  private static void decide(String decision, String note) {
    the("[value=" + decision + "]").sendKeys(Keys.SPACE, Keys.TAB, note, Keys.ENTER);
  }

  @Test
  void aLeadFindsAPartByItsSerialAuthorisesARetryAndSeesItConfirmed() throws Exception {
    start(RouteSetup.MQTT5);
    signIn("lead", "reviewer");
    sees("Nothing recorded yet");
    hit(Fault.DROP, 3);
    List<String> made = site.make(10);
    sees("Decide 1 case", "9 of 10 confirmed");

    find(Producer.serial(3));
    sees("Is there an entry for this event (action id " + made.get(3), "the part counts twice");
    plant.store().hideFor(250);
    decide("retry", "not in the MES");
    sees("Confirmed by the store", "by lead through the console: not in the MES");
    assertStoredOnce(made);

    browser.findElement(By.linkText("Balance")).click();
    the("[name=quantity]").sendKeys(Keys.ENTER);
    sees("Balanced: nothing is open");
    browser.findElement(By.linkText("Overview")).click();
    sees("Yes, every event is settled");
    site.close();
    sees("The agent does not answer");
  }

  @Test
  void aViewerCannotDecideEvenWithAFormOfTheirOwn() throws Exception {
    start(RouteSetup.MQTT5);
    hit(Fault.DROP, 0);
    String actionId = site.make(2).get(0);
    site.awaitCounts("confirmed 1, review 1");
    signIn("watcher", "viewer");
    find(Producer.serial(0));
    sees("Only a reviewer can decide");
    assertThat(browser.getPageSource()).doesNotContain("name=\"decision\"");

    browser.executeScript(
        "const form = document.forms[0]; form.action = location.href; for (const [name, value] of"
            + " Object.entries(arguments[0]))"
            + " form.append(Object.assign(document.createElement('input'), {name, value}));"
            + " form.submit();",
        Map.of(
            "decision",
            "cancel",
            "note",
            "n",
            "evidence",
            site.event(actionId).path("evidence").asText()));
    sees("This is for a reviewer");
    assertThat(site.counts()).isEqualTo("confirmed 1, review 1");
  }

  @Test
  void aPageLeftOpenIsRefusedAndShowsTheNewEvidence() throws Exception {
    start(RouteSetup.MQTT5);
    plant.faults().on(Fault.STALL_CONSUMER);
    plant.faults().on(Fault.DELIVER_TWICE);
    site.make(1);
    site.awaitCounts("review 1");
    signIn("lead", "reviewer");
    find(Producer.serial(0));

    plant.faults().off(Fault.STALL_CONSUMER);
    eventually(() -> assertThat(plant.store().writes()).isEqualTo(2));
    decide("retry", "not in the MES");
    sees(
        "Your decision was not applied. The evidence has changed",
        "In the store more than once",
        "The store shows 2 entries");
    assertThat(browser.getPageSource()).doesNotContain("value=\"retry\"");
    assertThat(site.status().at("/routes/0/attempts").asInt()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          0601994566                          | =1+1
          40000000017401                      | <script>document.title='run'</script>
          <img src=x onerror=alert(1)> Größe | "><b>bold</b>
          """)
  void serialsAndNotesStayTheTextThatTheyAre(String serial, String note) throws Exception {
    start(RouteSetup.MQTT5);
    plant.faults().on(Fault.DROP);
    site.record("{'serial':'" + serial + "'}");
    site.awaitCounts("review 1");
    signIn("lead", "reviewer");
    browser.findElement(By.partialLinkText("Review")).click();
    the(".groups a").click();
    sees("serial " + serial);
    the("[data-all]").click();
    decide("cancel", note);
    sees("Decided 1 case.", "No case waits");

    find(serial);
    sees("serial " + serial, "through the console: " + note);
    assertThat(
            browser.executeScript(
                "return document.querySelectorAll('main script, main img, main b').length"))
        .isEqualTo(0L);
  }
}
