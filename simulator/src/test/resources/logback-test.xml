<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="linetally" level="${test.log:-ERROR}"/>
  <root level="OFF">
    <appender-ref ref="err"/>
  </root>
</configuration>
