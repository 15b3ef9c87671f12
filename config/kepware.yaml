# A feed from Kepware's IoT Gateway, whose MQTT agent publishes several tag values in one message.
# The addresses are the simulator's: plc-simulator run --stations-file stations.yaml

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent
time-zone: Europe/Berlin

connections:
  broker: {type: mqtt, url: "tcp://127.0.0.1:11883"}
  mes: {type: http, url: "http://127.0.0.1:18080"}

sources:
  # Have it publish at QoS 1, in the narrow format, and only on a change of the data:
  #   {"timestamp": 1790575232000, "values": [{"id": "L1.St40.Serial", "v": "A1001", "q": true, "t": 1790575201000}]}
  # The agent cannot know of a value that Kepware's own scan has missed.
  - name: line1/st40
    type: mqtt
    connection: broker
    topic: iotgateway/line1
    event-type: part.completed
    # Messages with only other tags are counted as skipped.
    where: $exists(values[id = "L1.St40.Serial" and (v != "" or $not(q))])
    # One event for each serial. A value of bad quality makes the message a case.
    transform: |
      values[id = "L1.St40.Serial" and (v != "" or $not(q))].(
        q ? {"serial": v, "at": t, "quantity": 1} : $error("the serial is of bad quality")
      )
    # Kepware sends each value again when it restarts, with a new time. That is then a conflict, and not a part.
    id: "{serial}"
    time: "{at}"              # Milliseconds since 1970 need no setting.
    # If the PLC counts its parts, add that connection, and: total: {connection: plc, node: "nsu=urn:line1;s=St40.Total", per: event}

routes:
  - name: parts
    target: {type: mqtt, connection: broker, topic: "ulm/line1/{type}"}
    store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 2s}
