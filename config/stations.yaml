# For the simulator: the stations of siemens.yaml, old-machine.yaml, xml-tester.yaml and kepware.yaml.
#   plc-simulator run --stations-file stations.yaml
#   plc-simulator make 20 --part-time 1s
# docs/simulator.md lists the keys.

time-zone: Europe/Berlin

types:
  Screw: {Torque: Float, Angle: Int16}
  Result: {Serial: String, Status: Int16, Screws: "Screw[]"}

stations:
  - name: st10
    type: handshake
    request: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."DataReady"'
    ack: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."DataAck"'
    time: {node: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."Time"', type: DTL}
    total: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."Total"'
    fields:
      - node: 'nsu=http://www.siemens.com/simatic-s7-opcua;s="St10"."Result"'
        type: Result
        # Of {1|1|1|2|0}, each part takes the next.
        value: {Serial: "{serial}", Status: "{1|1|1|2|0}", Screws: [{Torque: 12.5, Angle: 91}, {Torque: "{12.7|12.1}", Angle: 88}]}

  - name: press7-good
    type: counter
    node: {node: "nsu=urn:press7;s=GoodCount", type: Int32}
    total: "nsu=urn:press7;s=GoodTotal"
    resets: ["06:00", "14:00", "22:00"]
    fields: [{node: "nsu=urn:press7;s=Order", value: "4711"}]

  - name: press7-state
    type: state
    node: {node: "nsu=urn:press7;s=State", type: Int16, value: "{1|2|1|3}"}

  - name: eol
    type: files
    total: "nsu=urn:eol;s=Tests"
    path: results
    file: "{year}/{month}/{day}/{serial}.xml"
    text: |
      <?xml version="1.0" encoding="UTF-8"?>
      <Report station="EOL1" mode="{reference|production|production|production|production}">
        <Serial>{serial}</Serial>
        <Start>{time}</Start>
        <Step name="leak" result="Passed">0.31</Step>
        <Step name="noise" result="{Passed|Passed|Failed}">71.5</Step>
      </Report>

  - name: kepware
    type: mqtt
    total: "nsu=urn:line1;s=St40.Total"
    topic: iotgateway/line1
    text: |
      {"timestamp": {millis}, "values": [
        {"id": "L1.St40.Speed", "v": 12, "q": true, "t": {millis}},
        {"id": "L1.St40.Serial", "v": "{serial}", "q": true, "t": {millis}}]}
