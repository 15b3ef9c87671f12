# Each part is booked once in the MES, and goes to the ERP and a dashboard too. docs/mes.md explains it.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent
time-zone: Europe/Berlin

connections:
  mes:
    type: sql
    url: jdbc:postgresql://127.0.0.1/mes
    user: line3
    password-file: mes.password
  erp: {type: http, url: "http://127.0.0.1:8480"}
  broker: {type: mqtt, url: "tcp://127.0.0.1:1883"}

routes:
  - name: mes
    target:
      type: sql
      connection: mes
      statement: INSERT INTO booking (serial, pieces) VALUES (:serial, :pieces)
      parameters: {serial: "{data.serial}", pieces: "{data.quantity}"}
    # The guard table prevents a second booking. Your own table confirms each part, and gives the balance its figures.
    store:
      type: sql
      connection: mes
      key: [serial]
      query: SELECT id AS entry_id, serial, pieces AS quantity FROM booking WHERE serial = :serial
      sync-delay: 2s

  - name: erp
    also: true                  # A copy, beside the route above.
    match: {where: 'result = "OK"'}
    target:
      type: http
      connection: erp
      path: /bookings
      body: {serial: "{data.serial}", quantity: "{data.quantity}"}
      no-effect: [400, 401, 403, 404, 422]    # After these, your service has surely stored nothing.
      # deduplicates: forever   # Only if it drops a repeated Idempotency-Key for good.
    store: {type: http, connection: erp, path: "/entries?action_id={action_ids}", entries: /entries, sync-delay: 5s}

  - name: dashboard
    also: true
    target:
      type: mqtt
      connection: broker
      topic: live/ulm/line3
      deduplicates: forever     # A repeat does no harm there, so a lost reply needs no person.
    store: none                 # It ends as delivered, and is never confirmed.
