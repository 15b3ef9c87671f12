package linetally.agent.adapter.folder;

import java.util.List;
import linetally.agent.spi.Connector;
import linetally.agent.spi.SourceSettings;

/** Result files in a folder. */
public final class FolderConnector implements Connector {
  @Override
  public List<Type<SourceSettings>> sources() {
    return List.of(
        new Type<>(
            "folder",
            FolderSource.KEYS,
            (block, context) -> FolderSource.Settings.read(block, context.zone())));
  }
}
