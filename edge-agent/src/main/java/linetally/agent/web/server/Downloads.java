package linetally.agent.web.server;

import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.io.FilenameUtils;

/** Answers that a browser saves as files. */
public final class Downloads {
  private Downloads() {}

  public static OutputStream start(Context context, String name) throws IOException {
    return context
        .contentType(
            switch (FilenameUtils.getExtension(name)) {
              case "xlsx" -> "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
              case "csv" -> "text/csv; charset=utf-8";
              default -> "application/zip";
            })
        .header(
            "Content-Disposition",
            "attachment; filename=\"" + name.replaceAll("[^A-Za-z0-9._-]", "_") + "\"")
        .res()
        .getOutputStream();
  }
}
