package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import linetally.simulator.plant.Fault;
import org.junit.jupiter.api.Test;

/**
 * The pages in both languages and on three screens, calm and in a stall. With {@code -Dfull} it
 * takes them all, and its pictures go to target/screenshots.
 */
class LayoutInterop extends BrowserScenario {
  private static final String STATION =
      "werk-ulm/halle-7/linie-3/endmontage/schraubstation-10-links";
  private static final Path PICTURES = Path.of("target", "screenshots");

  /** Finds what sticks out of its card or the screen, and words that are broken into scraps. */
  private static final String MISFITS =
      """
      const misfits = document.documentElement.scrollWidth > innerWidth ? ["the page"] : [];
      for (const one of document.querySelectorAll("main :is(button, .button, input, select, th, td, h1, h2, .label)")) {
        const box = one.getBoundingClientRect();
        const card = one.closest(".card")?.getBoundingClientRect();
        const outside = card && box.width > 0 && !one.closest(".scroll") && (box.right > card.right + 1 || box.left < card.left - 1);
        const squeezed = one.innerText.length > 12 && box.width > 0 && box.width < 80 && box.height > 100;
        if (outside || squeezed) misfits.push(one.outerHTML.slice(0, 100));
      }
      return misfits;
      """;

  private static final String SERIOUS =
      """
      axe.run({resultTypes: ["violations"]}).then(result => arguments[0](result.violations
        .filter(rule => ["serious", "critical"].includes(rule.impact)).map(rule => rule.id + ": " + rule.nodes[0].html)));
      """;

  private final List<String> faults = new ArrayList<>();

  private void look(String name, String path, String ready) throws IOException {
    for (String language : List.of("en", "de")) {
      speak(language);
      open(path);
      the(ready);
      for (int width : List.of(1920, 1024, 390)) {
        String picture = name + "-" + language + "-" + width;
        browser.executeCdpCommand(
            "Emulation.setDeviceMetricsOverride",
            Map.of("width", width, "height", 700, "deviceScaleFactor", 1, "mobile", false));
        ((List<?>) browser.executeScript(MISFITS))
            .forEach(misfit -> faults.add(picture + ": " + misfit));
        if (Boolean.getBoolean("full") || (language.equals("de") && width == 390)) {
          browser.executeScript(
              Files.readString(Path.of("src/test/node/node_modules/axe-core/axe.min.js")));
          ((List<?>) browser.executeAsyncScript(SERIOUS))
              .forEach(rule -> faults.add(picture + ": " + rule));
        }
        if (Boolean.getBoolean("full")) {
          Object data =
              browser
                  .executeCdpCommand(
                      "Page.captureScreenshot", Map.of("captureBeyondViewport", true))
                  .get("data");
          Files.write(
              Files.createDirectories(PICTURES).resolve(picture + ".png"),
              Base64.getDecoder().decode(data.toString()));
        }
      }
    }
  }

  private void lookAtAll(String weather, String event) throws IOException {
    look(weather + "-overview", "/", "#counted");
    look(weather + "-queue", "/review", "h1");
    look(weather + "-cases", the(".groups a").getDomAttribute("href"), "#decide");
    look(weather + "-event", "/events/" + event, "#answer");
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    look(
        weather + "-balance",
        "/balance/period?from=" + today.minusDays(1) + "&to=" + today.plusDays(2),
        "#compared");
    if (weather.equals("calm") || Boolean.getBoolean("full")) {
      look(weather + "-latest", "/search", "tbody");
      look(weather + "-search", "/search?q=0", "tbody");
      look(weather + "-gaps", "/gaps", "h1");
      look(weather + "-periods", "/balance", "#shifts");
      look(weather + "-files", "/files", "#upload");
      the("[type=file]")
          .sendKeys(
              Files.writeString(
                      folder.resolve("cases.csv"),
                      "action_id,evidence,decision,decided_by,note\n"
                          + event
                          + ",pc1.AAAAAAAAAAAAAAAA,cancel,,n\n")
                  .toString());
      the("#upload button").click();
      the(".counts");
      look(weather + "-receipt", URI.create(browser.getCurrentUrl()).getPath(), "tbody");
      look(weather + "-sources", "/sources?name=" + STATION, "#values");
      look(weather + "-message", "/events/none", "h1");
    }
  }

  @Test
  void everyPageFitsItsScreenAndAxeFindsNothingSerious() throws Exception {
    startLine(
        handshake(STATION),
        "time-zone: Europe/Berlin\n"
            + "balance: {shifts: {early: 06:00-14:00, late: 14:00-22:00, night: 22:00-06:00}}\n");
    look("sign-in", "/sign-in", "form");
    plant.plc().order(4, 0);
    site.awaitCounts("confirmed 4");
    hit(Fault.DROP, 0);
    String lost = site.make(3).get(0);
    site.awaitCounts("confirmed 6, review 1");
    plant.plc().reset();
    signIn("lead", "reviewer");
    long writes = plant.store().writes();
    lookAtAll("calm", lost);
    assertThat(plant.store().writes())
        .as("the page for commissioning sends nothing")
        .isEqualTo(writes);
    plant.faults().on(Fault.STALL_CONSUMER);
    plant.plc().order(3, 0);

    site.awaitCounts("confirmed 6, review 4");
    open("/");
    the("#step.bad");
    lookAtAll("stall", lost);
    assertThat(faults).isEmpty();
  }
}
