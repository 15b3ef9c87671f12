<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="linetally" level="${PLC_SIMULATOR_LOG:-WARN}"/>
  <!-- The servers log every connection that a fault breaks. -->
  <root level="${PLC_SIMULATOR_LIBRARY_LOG:-OFF}">
    <appender-ref ref="err"/>
  </root>
</configuration>
