# An end-of-line tester that writes one XML report for each part, into a folder for each day.
# The addresses are the simulator's: plc-simulator run --stations-file stations.yaml

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent
time-zone: Europe/Berlin

connections:
  broker: {type: mqtt, url: "tcp://127.0.0.1:11883"}
  mes: {type: http, url: "http://127.0.0.1:18080"}

sources:
  # A report looks like this. "edge-agent preview line3/eol FILE" shows what becomes of one.
  #   <Report station="EOL1" mode="production">
  #     <Serial>0040000001</Serial> <Start>2026-09-28T06:00:01</Start>
  #     <Step name="leak" result="Passed">0.31</Step> <Step name="noise" result="Failed">71.5</Step>
  #   </Report>
  - name: line3/eol
    type: folder
    path: results             # Such as /mnt/eol/results. It may be read-only.
    files: "**/*.xml"         # In any subfolder.
    event-type: part.tested
    where: mode = "production"    # Runs with the reference part are counted as skipped.
    # A part is OK only if it has steps, and each of them has passed.
    transform: |
      {
        "serial": Serial,
        "started": Start,
        "result": "Failed" in Step.result ? "NOK"
          : $count(Step) = 2 and $count(Step[result = "Passed"]) = 2 ? "OK"
          : $error("the test does not have its two steps"),
        "leak": Step[name = "leak"].text,
        "quantity": 1
      }
    id: "{serial}-{started}"  # A part can be tested twice.
    time: "{started}"
    # If the tester's PLC counts its runs, add that connection, and: total: {connection: plc, node: "nsu=urn:eol;s=Tests"}
    numbers: [leak]           # XML has only text.

routes:
  - name: tests
    target: {type: mqtt, connection: broker, topic: "ulm/line3/{type}"}
    store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 2s}
