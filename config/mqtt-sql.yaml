# MQTT to the plant's broker, read back from the MES database. docs/configuration.md has every key.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent

http:
  listen: 127.0.0.1:8470        # The default.

connections:
  broker:
    type: mqtt
    url: tcp://127.0.0.1:1883   # ssl:// for TLS, with ca-file for the plant's own authority.
    version: 5                  # Or 3.1.1, which cannot tell the agent that a topic is denied.
  mes:
    type: sql
    url: jdbc:postgresql://127.0.0.1/mes
    user: reader                # It needs SELECT and nothing else.
    password-file: mes.password

routes:
  - name: parts
    match: {type: "part.*"}
    target:
      type: mqtt
      connection: broker
      topic: "ulm/line3/{type}"
      # Without a payload, the event goes as a CloudEvent with the added attribute actionid.
      payload: {action_id: "{action_id}", serial: "{data.serial}", quantity: "{data.quantity}"}
      # If the table has a unique key on action_id, say so, and lost messages are mended unaided:
      # deduplicates: forever
    store:
      type: sql
      connection: mes
      # Return every row. DISTINCT or a join would hide or invent duplicates.
      query: >
        SELECT action_id, id AS entry_id, serial, quantity
        FROM part_event WHERE action_id IN (:action_ids)
      compare: [serial, quantity]
      sync-delay: 30s           # How long an entry normally takes to show, with room to spare.
      confidence: presence      # The default: never resend. Read docs/guarantee.md before you change it.
      retention: forever
    # The defaults:
    max-attempts: 3
    max-unconfirmed: 500
    send-timeout: 10s
    review-after: 90s
    recheck-after: 5m

time-zone: Europe/Berlin        # For the local times in review files.
review:
  separator: ";"                # What spreadsheets in this plant expect.
  export: {folder: /mnt/linetally/cases, every: 15m}   # It needs the file linetally.share in it.
  inbox: {folder: /mnt/linetally/decisions}
