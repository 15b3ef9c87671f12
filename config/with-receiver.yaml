# An agent whose events go to receiver.yaml's table.
# Its unique key drops repeats, so whatever is lost on the way is sent again, with no person needed.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent

connections:
  broker: {type: mqtt, url: "tcp://127.0.0.1:1883"}
  mes:
    type: sql
    url: jdbc:postgresql://127.0.0.1/mes
    user: reader                # It needs SELECT and nothing else.
    password-file: mes.password

routes:
  - name: parts
    target:
      type: mqtt
      connection: broker
      topic: "ulm/line3/{type}"
      deduplicates: forever     # True for as long as nobody deletes rows from the table.
    store:
      type: sql
      connection: mes
      query: >
        SELECT action_id, id AS entry_id, content_hash
        FROM production_event WHERE action_id IN (:action_ids)
      range-query: >
        SELECT action_id, id AS entry_id FROM production_event
        WHERE topic LIKE 'ulm/line3/%' AND received_at >= :from AND received_at < :to
      sync-delay: 10s
