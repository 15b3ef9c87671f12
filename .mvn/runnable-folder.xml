<?xml version="1.0" encoding="UTF-8"?>
<!-- A module's relocatable folder: launchers, jars, the manual, and a Java runtime if one was made. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>runnable</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>src/main/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>docs/**</include>
        <include>config/*</include>
        <include>systemd/*</include>
      </includes>
      <excludes>
        <exclude>config/data</exclude>
      </excludes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
    </dependencySet>
  </dependencySets>
</assembly>
