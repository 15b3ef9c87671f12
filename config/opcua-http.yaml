# OPC UA method calls: one route read back from a web API, and one confirmed by the reply alone.

site: ulm
agent: line3-pc1
data: /var/lib/edge-agent

connections:
  plc:
    type: opcua
    url: opc.tcp://127.0.0.1:4840
    security: none                    # In the clear. The default is sign-and-encrypt.
    application-uri: urn:plant:line3  # Optional: refuses any other server at that address.
  mes-api:
    type: http
    url: http://127.0.0.1:8080/api
    token-file: mes.token

routes:
  - name: parts
    match: {type: "part.*"}
    target:
      type: opcua-method
      connection: plc
      object: "nsu=urn:plant;s=Line"
      method: "nsu=urn:plant;s=Record"
      arguments: ["{action_id}", "{data.serial}", "{data.quantity}"]   # Types come from the server.
    store:
      type: http
      connection: mes-api
      path: "/entries?reference={action_ids}"
      entries: /items                 # JSON pointers into the answer.
      next: /links/next
      fields: {action_id: reference, entry_id: id, quantity: qty}
      compare: [quantity]
      sync-delay: 5s

  # The method stores before it returns, and names the entry, so this route needs no store.
  # A lost reply then has nobody to ask, and becomes a case.
  - name: scrap
    match: {type: "scrap.*"}
    target:
      type: opcua-method
      connection: plc
      object: "nsu=urn:plant;s=Line"
      method: "nsu=urn:plant;s=RecordScrap"
      arguments: ["{action_id}", "{data.quantity}"]
      entry-id: EntryId
      no-effect: [Bad_UserAccessDenied, Bad_OutOfRange]   # Codes that this method gives only before it acts.
