# A table that cannot take an action id, read by the fields that identify an entry. See docs/receiver.md.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent

connections:
  broker: {type: mqtt, url: "tcp://127.0.0.1:1883"}
  mes: {type: sql, url: "jdbc:postgresql://127.0.0.1/mes", user: reader, password-file: mes.password}

routes:
  - name: parts
    target: {type: mqtt, connection: broker, topic: "ulm/line3/{type}"}
    store:
      type: sql
      connection: mes
      # Each of the entry's fields, and where the event has it. For fields of data, a list will do.
      key: {station: "{source}", serial: "{data.serial}", position: "{data.position}"}
      query: >
        SELECT id AS entry_id, made AS entry_time, station, serial, position, torque
        FROM tightening WHERE serial = :serial AND position = :position
      compare: [torque]
      sync-delay: 10s
