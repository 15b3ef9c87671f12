package linetally.agent.maintenance;

import java.time.Duration;
import java.util.Optional;
import linetally.agent.review.ReviewSettings;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * The settings {@code disk} and {@code backup}.
 *
 * @param reserve in bytes
 * @param retention how long a settled event's payload is kept, in milliseconds of running time
 * @param keep how many scheduled backups stay
 */
public record MaintenanceSettings(
    long reserve, long retention, ReviewSettings.@Nullable Share backup, int keep) {
  private static final long MB = 1024 * 1024;

  public static MaintenanceSettings read(Section root) {
    Optional<Section> disk =
        root.find("disk").map(block -> block.section().allow("reserve", "retention"));
    Optional<Setting> reserve = disk.flatMap(block -> block.find("reserve"));
    if (reserve.isPresent() && reserve.get().bytes() < 64 * MB) {
      throw reserve.get().wrong("must be at least 64MB, which Derby's log can take up by itself");
    }
    Optional<Section> backup =
        root.find("backup")
            .map(block -> block.section().allow("folder", "every", "timeout", "keep"));
    return new MaintenanceSettings(
        reserve.map(Setting::bytes).orElse(256 * MB),
        disk.flatMap(block -> block.find("retention"))
            .map(Setting::millisOrForever)
            .orElse(Duration.ofDays(90).toMillis()),
        backup
            .map(block -> ReviewSettings.Share.read(block, Duration.ofDays(1).toMillis()))
            .orElse(null),
        backup
            .flatMap(block -> block.find("keep"))
            .map(number -> number.number(1, 1_000))
            .orElse(3));
  }
}
