@import linetally.agent.web.console.Chart
@param linetally.agent.web.console.PageContext c
@param Chart chart
@param String title
@param String summary
@param String top
<figure class="chart">
  <figcaption><strong>${title}</strong> <span>${summary}</span></figcaption>
  <div class="plot">
    <div class="axis" aria-hidden="true"><span>${top}</span><span>0</span></div>
    <svg viewBox="0 0 600 100" preserveAspectRatio="none" role="img" aria-label="${title}: ${summary}">
      @for(int i = 0; i < chart.heights().size(); i++)
        @if(chart.heights().get(i) > 0)
          <rect x="${i * 10 + 1}" y="${100 - chart.heights().get(i)}" width="8" height="${chart.heights().get(i)}"></rect>
        @endif
      @endfor
      @if(chart.mark() >= 0)
        <line x1="0" x2="600" y1="${100 - chart.mark()}" y2="${100 - chart.mark()}"></line>
      @endif
    </svg>
    <div class="span" aria-hidden="true"><span>${c.say("chart.start")}</span><span>${c.say("chart.end")}</span></div>
  </div>
</figure>
