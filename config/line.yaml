# A line with four stations, and a PLC that has tags rather than methods. docs/sources.md explains them.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent
time-zone: Europe/Berlin

connections:
  plc:
    type: opcua
    url: opc.tcp://127.0.0.1:4840   # Signed and encrypted. The first start says how to trust it.
    user: linetally
    password-file: mes.password
  broker: {type: mqtt, url: "tcp://127.0.0.1:1883"}
  mes: {type: http, url: "http://127.0.0.1:8080"}

sources:
  # The PLC raises Seq for each part. The agent reads the fields, commits, and copies Seq to Ack.
  - name: line3/st40
    type: opcua-handshake
    connection: plc
    event-type: part.completed
    sequence: "nsu=urn:plant;s=Out.Seq"
    ack: "nsu=urn:plant;s=Out.Ack"              # Without it, the agent only listens and reports gaps.
    time: "nsu=urn:plant;s=Out.Time"            # Or epoch. With either, ids survive the loss of this PC.
    heartbeat: "nsu=urn:plant;s=Out.Heartbeat"
    total: {node: "nsu=urn:plant;s=Out.Total"}  # The station's own count of parts checks the agent's.
    fields:
      serial: "nsu=urn:plant;s=Out.Serial"
      quantity: "nsu=urn:plant;s=Out.Quantity"

  # Each increment is an event with quantity, from and to.
  - name: line3/press
    type: opcua-counter
    connection: plc
    event-type: strokes.counted
    node: "nsu=urn:plant;s=Counter"
    modulus: 32768                              # The first value that it never shows.
    max-rate: 5/s                               # Tells a wrap from a reset.
    resets: never                               # So a restart of this PC opens no gap.

  # A device's JSON messages. The id must be unique for good, so it includes the day here.
  - name: line3/scanner
    type: mqtt
    connection: broker
    event-type: part.scanned
    topic: "devices/scanner/#"
    id: "{topic}/{day}/{scan_no}"
    sequence: "{scan_no}"                       # A hole in these numbers is a gap.

  # A test station's result files. The folder may be read-only.
  - name: line3/screwing
    type: folder
    path: /mnt/screwing/results
    event-type: screw.tightened
    id: "{run_id}"                              # A part's code is no key: a part has several runs.
    time: "{date} {time}"
    date-pattern: dd.MM.yyyy HH:mm:ss
    numbers: [torque]                           # Other columns stay text.
    decimal-mark: ","
    encoding: windows-1252

routes:
  # Into a block of tags, and read back from the PLC's ring of recent action ids.
  - name: parts
    match: {type: part.completed}
    target:
      type: opcua-tags
      connection: plc
      trigger: "nsu=urn:plant;s=In.Seq"
      echo: "nsu=urn:plant;s=In.Ack"
      fields:
        "nsu=urn:plant;s=In.ActionId": "{action_id}"
        "nsu=urn:plant;s=In.Serial": "{data.serial}"
    store: {type: opcua-array, connection: plc, node: "nsu=urn:plant;s=Ring", sync-delay: 2s}

  # Into a block of its own, and read back from the history of the tag that the PLC copies the action id to.
  - name: scans
    match: {type: part.scanned}
    target:
      type: opcua-tags
      connection: plc
      trigger: "nsu=urn:plant;s=Scan.Seq"
      echo: "nsu=urn:plant;s=Scan.Ack"
      fields: {"nsu=urn:plant;s=Scan.ActionId": "{action_id}"}
    store: {type: opcua-history, connection: plc, node: "nsu=urn:plant;s=Scan.Log", sync-delay: 5s}

  - name: rest
    target: {type: mqtt, connection: broker, topic: "ulm/line3/{type}"}
    store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 5s}
