package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.Producer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/** A test with a plant, an agent, and Chromium. */
abstract class BrowserScenario extends PlantScenario {
  static ChromeDriver browser;

  private static File onPath(String program) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(System.getenv("PATH"))
        .map(bin -> new File(bin, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow();
  }

  @BeforeAll
  static void openBrowser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--hide-scrollbars",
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
  static void quitBrowser() {
    browser.quit();
  }

  @AfterEach
  void nothingBrokeThePolicy() {
    browser.get("about:blank");
    speak("en");
    assertThat(browser.manage().logs().get("browser").getAll())
        .extracting(LogEntry::getMessage)
        .noneMatch(line -> line.contains("Content Security Policy") || line.contains("Uncaught"));
  }

  static void speak(String language) {
    browser.executeCdpCommand(
        "Emulation.setUserAgentOverride",
        Map.of("userAgent", "Chromium", "acceptLanguage", language));
  }

  static WebElement the(String selector) {
    return browser.findElement(By.cssSelector(selector));
  }

  /** The text of each element that is there just now. */
  static List<String> texts(String selector) {
    List<?> texts =
        (List<?>)
            browser.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(one => one.innerText)",
                selector);
    return texts.stream().map(text -> text.toString().replaceAll("\\s+", " ").strip()).toList();
  }

  static void soon(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(40))
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }

  static void sees(String... texts) {
    seesIn("body", texts);
  }

  static void seesIn(String selector, String... texts) {
    soon(
        () ->
            assertThat(String.join(" ", texts(selector)))
                .as(() -> selector + " in " + texts("main"))
                .contains(texts));
  }

  static void press(String text) {
    browser
        .findElement(By.xpath("//*[self::a or self::button][contains(., \"" + text + "\")]"))
        .click();
  }

  void open(String path) {
    browser.get(site.agent.url() + path);
  }

  void signIn(String name, String role) throws IOException {
    site.person(name, role);
    open("/");
    enter(name);
    the("#counted");
  }

  static void enter(String name) {
    the("[name=name]").sendKeys(name, Keys.TAB, name + name, Keys.ENTER);
  }

  static void decide(String decision, String note) {
    the("[value=" + decision + "]").sendKeys(Keys.SPACE, Keys.TAB, note, Keys.ENTER);
  }

  /** Starts with two confirmed parts and some between them that were lost, and signs a lead in. */
  List<String> lose(int count) throws IOException {
    start(RouteSetup.OPCUA);
    confirmFirstPart();
    plant.faults().on(Fault.DROP);
    List<String> lost = site.make(count);
    site.awaitCounts("confirmed 1, review " + count);
    plant.faults().off(Fault.DROP);
    // A part that arrives shows that the others were lost, and are not stuck.
    site.make(1);
    site.awaitCounts("confirmed 2, review " + count);
    site.awaitNoIncident();
    signIn("lead", "reviewer");
    return lost;
  }

  /** Starts with a broker, a PLC, and these sources, in which @ stands for the PLC's namespace. */
  void startLine(String sources, String more) throws IOException {
    plant = Plant.start(RouteSetup.WITH_PLC);
    site = new EmbeddedAgent(folder, line(sources) + more);
  }

  static String handshake(String name) {
    return "{name: "
        + name
        + ", type: opcua-handshake, connection: line, event-type: part.completed, sequence:"
        + " \"@Out.Seq\", ack: \"@Out.Ack\", epoch: \"@Out.Epoch\", fields: {serial:"
        + " \"@Out.Serial\", quantity: \"@Out.Quantity\"}}";
  }

  final LocalDate yesterday = LocalDate.now(ZoneOffset.UTC).minusDays(1);

  /** Records a part that was made yesterday at this time of day, in UTC. */
  String madeYesterday(String time, String serial) throws IOException {
    ObjectNode part =
        Producer.part("line3", 0).put("id", serial).put("time", yesterday + "T" + time + ":00Z");
    part.putObject("data").put("serial", serial).put("quantity", 2);
    return new Producer(site.api(), "line3").report(List.of(part)).get(0);
  }

  String line(String sources) {
    return RouteSetup.withSources(plant, sources);
  }
}
