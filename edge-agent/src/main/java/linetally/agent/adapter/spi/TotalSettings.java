package linetally.agent.adapter.spi;

import linetally.agent.source.StationTotal;

/** The settings of a station's total. Opening it does not wait for the station. */
public interface TotalSettings {
  StationTotal open(SharedConnections shared);
}
