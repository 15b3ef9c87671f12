# Linetally's agent. Change the names and addresses to your plant's, then run:
#   sudo -u edge-agent edge-agent init
#   sudo -u edge-agent edge-agent check
# docs/configuration.md has every key, and config/ more examples. Both are in /opt/edge-agent.

site: my-plant                  # Part of every action id. Set it before init: it can never change.
agent: line1-pc1                # This PC, unique in the site.
data: /var/lib/edge-agent
# time-zone: Europe/Berlin      # The plant's zone. Default: this PC's.

# http:                         # Default: 127.0.0.1:8470. Any other address needs TLS.
#   listen: 0.0.0.0:8470
#   certificate-file: agent.crt
#   key-file: agent.key

disk:
  reserve: 256MB                # Below this, new events are refused. Delivery and review go on.
  retention: 90d                # Then a settled event's payload goes. Its id stays for good.

# balance:
#   shifts: {early: 06:00-14:00, late: 14:00-22:00, night: 22:00-06:00}

# backup:
#   folder: /var/backups/edge-agent   # Create the empty file linetally.share in it.
#   every: 1d
#   keep: 3

connections:
  mes:
    type: sql
    url: jdbc:postgresql://127.0.0.1/mes
    user: line1
    # password-file: mes.password

# Each part is booked once, also in a table with no id and no key: see docs/mes.md.
# If this PC may reach only a broker, start from config/with-receiver.yaml.
routes:
  - name: parts
    target:
      type: sql
      connection: mes
      statement: INSERT INTO booking (serial, pieces) VALUES (:serial, :pieces)
      parameters: {serial: "{data.serial}", pieces: "{data.quantity}"}
