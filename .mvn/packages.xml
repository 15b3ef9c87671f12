<?xml version="1.0" encoding="UTF-8"?>
<!-- The steps of packaging that have no Maven plugin of their own. They run in a module's folder. -->
<project>
  <property name="folder" location="${project.build.directory}/${project.artifactId}"/>
  <property name="release" value="${project.artifactId}-${project.version}"/>

  <!-- An earlier build's jars and packages must not get into this one's. -->
  <target name="clear">
    <delete dir="${folder}" removeNotFollowedSymlinks="true"/>
    <delete>
      <fileset dir="${project.build.directory}" includes="*.deb,*.changes,*.tar.gz,SHA256SUMS"/>
    </delete>
  </target>

  <target name="runtime" if="${runtime}" depends="clear">
    <exec executable="${java.home}/bin/jlink" failonerror="true">
      <arg line="--add-modules java.se,jdk.charsets,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.net,jdk.unsupported"/>
      <arg line="--strip-java-debug-attributes --no-header-files --no-man-pages --output"/>
      <arg file="${folder}/runtime"/>
    </exec>
    <!-- Java starts faster with this archive of its own classes. -->
    <exec executable="${folder}/runtime/bin/java" failonerror="true" outputproperty="dumped">
      <arg value="-Xshare:dump"/>
    </exec>
  </target>

  <target name="prepare" depends="runtime">
    <copy file="${project.build.directory}/sbom.json" todir="${folder}" failonerror="false" quiet="true"/>
  </target>

  <target name="archive">
    <patternset id="programs" includes="bin/*,runtime/bin/*,runtime/lib/jspawnhelper,runtime/lib/jexec"/>
    <tar destfile="${project.build.directory}/${release}.tar.gz" compression="gzip" longfile="posix">
      <tarfileset dir="${folder}" prefix="${release}" filemode="755">
        <patternset refid="programs"/>
      </tarfileset>
      <tarfileset dir="${folder}" prefix="${release}">
        <patternset>
          <invert><patternset refid="programs"/></invert>
        </patternset>
      </tarfileset>
    </tar>
  </target>

  <target name="finish" depends="archive">
    <checksum algorithm="SHA-256" format="MD5SUM" todir="${project.build.directory}/sums" forceoverwrite="true">
      <fileset dir="${project.build.directory}" includes="*.deb,*.tar.gz,sbom.json"/>
    </checksum>
    <concat destfile="${project.build.directory}/SHA256SUMS">
      <fileset dir="${project.build.directory}/sums"/>
    </concat>
    <delete dir="${project.build.directory}/sums"/>
  </target>
</project>
