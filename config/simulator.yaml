# An agent for the simulated plant, as `plc-simulator run` starts it. See docs/simulator.md.

site: ulm            # Part of every action id. The ledger refuses a change.
agent: line3-pc1     # This PC. Part of its MQTT client ids.
data: data           # The ledger's folder. A relative path starts at this file.

connections:
  broker: {type: mqtt, url: "tcp://127.0.0.1:11883"}
  plc: {type: opcua, url: "opc.tcp://127.0.0.1:14840", security: none}
  mes: {type: http, url: "http://127.0.0.1:18080"}

# An event takes the first route that matches.
routes:
  # Events of the press go to the PLC by a method call, and are read back by another.
  - name: press
    match: {type: "press.*"}
    target:
      type: opcua-method
      connection: plc
      object: "nsu=urn:plant;s=Line"
      method: "nsu=urn:plant;s=Record"
      arguments: ["{action_id}", "{data.serial}", "{data.quantity}"]
    store:
      type: opcua-method
      connection: plc
      object: "nsu=urn:plant;s=Line"
      method: "nsu=urn:plant;s=Lookup"
      sync-delay: 2s
    send-timeout: 2s

  # Parts go to the broker as CloudEvents, and are read back over HTTP.
  - name: parts
    match: {type: "part.*"}
    target:
      type: mqtt
      connection: broker
      topic: "ulm/line3/{type}"
    store:
      type: http
      connection: mes
      path: "/entries?action_id={action_ids}"
      entries: /entries
      compare: [quantity]
      sync-delay: 2s
    send-timeout: 2s

# The PLC's station. `plc-simulator make 100` has it make parts.
sources:
  - name: line3/st40
    type: opcua-handshake
    connection: plc
    event-type: part.completed
    sequence: "nsu=urn:plant;s=Out.Seq"
    ack: "nsu=urn:plant;s=Out.Ack"
    time: "nsu=urn:plant;s=Out.Time"
    fields: {serial: "nsu=urn:plant;s=Out.Serial", quantity: "nsu=urn:plant;s=Out.Quantity"}
