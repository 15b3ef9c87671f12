# For lines that may reach only a broker: the receiver, beside the plant's database. docs/receiver.md explains it.

site: ulm
time-zone: Europe/Berlin        # The plant's, as on the line PCs.
agent: receiver1                # Each receiver needs a name of its own: the broker keeps its session under it.

connections:
  broker: {type: mqtt, url: "tcp://127.0.0.1:1883"}
  mes:
    type: sql
    url: jdbc:postgresql://127.0.0.1/mes
    user: receiver              # It needs SELECT and INSERT, and creates the tables if it may.
    password-file: mes.password

receive:
  broker: broker
  topic: "$share/linetally/ulm/#"   # Receivers with the same $share/NAME/ divide the messages.
  database: mes
  table: production_event
  # Or, in place of table, book each part in a table of your own:
  # statement: INSERT INTO booking (serial, pieces) VALUES (:serial, :pieces)
  # parameters: {serial: "{data.serial}", pieces: "{data.quantity}"}
