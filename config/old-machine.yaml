# An old machine with no handshake: counters that are reset at each shift, and a state word.
# The addresses are the simulator's: plc-simulator run --stations-file stations.yaml

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent
time-zone: Europe/Berlin

balance:
  shifts: {early: "06:00-14:00", late: "14:00-22:00", night: "22:00-06:00"}

# If the machine is switched off for the weekend, say so. That outage is then no gap and no incident.
# idle: ["Sat 06:00-Sun 22:00"]

connections:
  # For a real PLC, leave security out: the connection is then signed and encrypted.
  plc: {type: opcua, url: "opc.tcp://127.0.0.1:14840", security: none}
  broker: {type: mqtt, url: "tcp://127.0.0.1:11883"}
  mes: {type: http, url: "http://127.0.0.1:18080"}

sources:
  # Each increment is an event with quantity, from, to and order.
  - name: press7/good
    type: opcua-counter
    connection: plc
    event-type: parts.counted
    node: "nsu=urn:press7;s=GoodCount"
    max-rate: 5/s        # The most that the machine can make.
    resets: shift        # A reset within 15 minutes of a change of shift opens no gap.
    fields: {order: "nsu=urn:press7;s=Order"}
    reset-with: order    # Nor does one at a changeover.
    total: {node: "nsu=urn:press7;s=GoodTotal"}    # It rises with each good part, and is never reset.

  # Each change is an event with from and to, and the seconds in the old state if they are known.
  - name: press7/state
    type: opcua-change
    connection: plc
    event-type: state.changed
    node: "nsu=urn:press7;s=State"
    counts: false        # These events are no parts, so their gaps need nobody.
    transform: |
      (
        $name := function($code) { $code in [0..3] ? ["off", "running", "stopped", "fault"][$code] : $string($code) };
        {"from": $name(from), "to": $name(to), "duration": duration}
      )

routes:
  - name: machine
    target: {type: mqtt, connection: broker, topic: "ulm/press7/{type}"}
    store: {type: http, connection: mes, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 2s}
