<configuration>
  <!-- One line a message, whatever a producer or a server has put into it. -->
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %replace(%msg){'[\p{Cc}]', ' '}%n%ex</pattern>
    </encoder>
  </appender>
  <logger name="linetally" level="${EDGE_AGENT_LOG:-INFO}"/>
  <!-- These log every failed try. The agent logs an outage once, as an incident. -->
  <logger name="org.eclipse.milo" level="${EDGE_AGENT_LIBRARY_LOG:-OFF}"/>
  <logger name="com.digitalpetri" level="${EDGE_AGENT_LIBRARY_LOG:-OFF}"/>
  <logger name="io.netty" level="${EDGE_AGENT_LIBRARY_LOG:-OFF}"/>
  <logger name="io.javalin" level="${EDGE_AGENT_LIBRARY_LOG:-OFF}"/>
  <logger name="org.flywaydb" level="${EDGE_AGENT_LIBRARY_LOG:-ERROR}"/>
  <root level="WARN">
    <appender-ref ref="err"/>
  </root>
</configuration>
