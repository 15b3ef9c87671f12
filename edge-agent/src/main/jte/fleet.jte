@import linetally.agent.operation.fleet.FleetFiles
@import linetally.agent.ledger.Disk
@import linetally.agent.ledger.Gaps
@import linetally.agent.rules.State
@import linetally.agent.support.Words
@param FleetFiles fleet
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <title>Line PCs · Linetally</title>
  <style>
    body { max-width: 90rem; margin: 0 auto; padding: 1rem; color: #17212e; font: 16px/1.4 system-ui, "Segoe UI", "Liberation Sans", sans-serif; }
    h1 { margin: 0; font-size: 1.6rem; }
    table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
    th, td { padding: 0.4rem 0.6rem; border-bottom: 1px solid #d9dee6; text-align: left; vertical-align: top; }
    thead th, small { color: #4a5666; font-size: 0.85rem; font-weight: 400; }
    small { display: block; }
    .number { text-align: right; }
    .whole { white-space: nowrap; }
    .quiet, .unreadable, .stalled { background: #fcebe9; --tone: #a5211a; }
    .needs-person { background: #fdf2dc; --tone: #7d4a00; }
    tr.not-checked { --tone: #7d4a00; }
    .good { --tone: #1a7040; }
    strong { color: var(--tone); }
    .not-balanced { color: #a5211a; font-weight: 700; }
  </style>
</head>
<body>
<main>
  <h1>
    @if(fleet.pcs().isEmpty())No PC has written to this share. Is it mounted?
    @elseif(fleet.needingAPerson() == 0 && fleet.notChecked() > 0)No PC needs a person. On ${fleet.notChecked()}, not everything is checked
    @elseif(fleet.needingAPerson() == 0)All ${fleet.pcs().size()} PCs are well
    @else${fleet.needingAPerson()} of ${fleet.pcs().size()} PCs need a look
    @endif
  </h1>
  <p>
    As of <b>${fleet.time(fleet.now())}</b>, ${fleet.zone().getId()}. If that is long ago, the job that makes this page has stopped.
    <a href="cases.xlsx">The workbook</a> has ${fleet.inWorkbook()} cases@if(fleet.exported() > fleet.inWorkbook()), of ${fleet.exported()}. Decide these, and the rest follow@endif.
  </p>
  <table>
    <thead>
      <tr>
        <th scope="col">PC</th><th scope="col">State</th><th scope="col" class="number">Cases</th><th scope="col" class="number">Gaps</th>
        <th scope="col">Last shift</th><th scope="col">Last sign of life</th><th scope="col" class="number">Disk free</th><th scope="col">Version</th>
      </tr>
    </thead>
    <tbody>
      @for(var pc : fleet.pcs())
        !{var status = pc.status(); String verdict = pc.balance().path("balance").asText();}
        <tr class="${Words.of(pc.state())}">
          <th scope="row">${pc.agent()}<small>${status.path("site").asText()}</small></th>
          <td>
            <strong>${pc.state().words()}</strong>
            @if(pc.overdue())<small>Check that the PC is on, that its agent runs, and its share. The figures here are old.</small>@endif
            @for(var fault : pc.faults())<small>${fault}</small>@endfor
            @for(var incident : status.path("incidents"))<small>${incident.path("title").asText()}</small>@endfor
            @if(!pc.overdue() && !status.path("next_step").asText("Nothing").equals("Nothing"))<small>Next: ${status.path("next_step").asText()}</small>@endif
          </td>
          <td class="number">${status.isMissingNode() && pc.export() == null ? "?" : Long.toString(pc.cases())}@if(pc.exported() != pc.cases())<small>${pc.exported()} in the workbook</small>@endif</td>
          <td class="number">${status.path("open_gaps").asText("?")}</td>
          <td>@if(verdict.isEmpty())<small>Not exported</small>@else<span class="${verdict}">${verdict.replace('-', ' ')}</span><small>${pc.balance().path("title").asText()}</small>@endif</td>
          <td class="whole">@if(pc.lastSeen() != null)${fleet.age(pc.lastSeen())}<small>${fleet.time(pc.lastSeen())}</small>@endif</td>
          <td class="number whole">${status.has("disk_free_bytes") ? Disk.words(status.path("disk_free_bytes").asLong()) : "?"}</td>
          <td>${status.path("version").asText("?")}<small>${status.path("commit").asText()}</small></td>
        </tr>
      @endfor
    </tbody>
  </table>
</main>
</body>
</html>
