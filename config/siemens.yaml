# A station with an S7-1500: a Boolean handshake, a result structure and a DTL time.
# The addresses are the simulator's: plc-simulator run --stations-file stations.yaml

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent
time-zone: Europe/Berlin

connections:
  # For a real PLC, leave security out: the connection is then signed and encrypted.
  plc: {type: opcua, url: "opc.tcp://127.0.0.1:14840", security: none}
  broker: {type: mqtt, url: "tcp://127.0.0.1:11883"}
  mes: {type: http, url: "http://127.0.0.1:18080"}

sources:
  # "edge-agent browse plc" lists the ids. Put them in single quotes, since they have double ones.
  - name: line3/st10
    type: opcua-handshake
    connection: plc
    event-type: part.completed
    request: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."DataReady"'
    ack: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."DataAck"'    # Or reset: true, if the PLC expects its request to be lowered.
    time: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."Time"'      # In the plant's zone. If the PLC keeps UTC, add time-zone: UTC.
    total: {node: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."Total"'}    # It rises with each request, and is never reset.
    fields:
      result: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."Result"'  # The whole structure, with the PLC's member names.
    # Status 0 is a run with an empty nest. It is acknowledged, and counted as skipped.
    where: result.Status != 0
    transform: |
      {
        "serial": result.Serial,
        "result": result.Status = 1 ? "OK" : "NOK",
        "torques": [result.Screws.Torque],
        "quantity": 1
      }
    # If a part can come by twice, as after rework, leave this out. The time then makes the id.
    id: "{serial}"

routes:
  - name: parts
    target:
      type: mqtt
      connection: broker
      topic: "ulm/line3/{type}"
      # With the question mark, an event that has no order is sent with null.
      payload: {action_id: "{action_id}", serial: "{data.serial}", result: "{data.result}", quantity: "{data.quantity}", order: "{data.order?}"}
    store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 2s}
