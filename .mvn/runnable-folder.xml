<?xml version="1.0" encoding="UTF-8"?>
<!-- A module's runnable folder: its launcher in bin/, and every jar in lib/. -->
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
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
    </dependencySet>
  </dependencySets>
</assembly>
