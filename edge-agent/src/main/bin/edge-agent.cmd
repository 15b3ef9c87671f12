@echo off
rem UNTESTED: this launcher and the agent have never been run on Windows.
setlocal
set "home=%~dp0.."
set "java=java"
if defined JAVA_HOME set "java=%JAVA_HOME%\bin\java"
"%java%" -Xms70m -Xmx128m -Xmn30m -XX:+UseSerialGC -XX:+ExitOnOutOfMemoryError -XX:MaxDirectMemorySize=64m ^
  -XX:-UsePerfData -Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 ^
  %EDGE_AGENT_JAVA_OPTS% -cp "%home%\lib\*" linetally.agent.cli.Main %*
exit /b %errorlevel%
