<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gpuflux</groupId>
    <artifactId>gpuflux-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gpuflux-tests</artifactId>
  <description>Conformance tests, fault tests and benchmarks that cross modules</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
    <!-- Runs the conformance suite in the bundle. -->
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- What the optional integrations and the examples in the docs need. -->
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.18.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-metrics</artifactId>
      <version>1.68.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-testing</artifactId>
      <version>1.68.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-model</artifactId>
      <version>1.10.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
      <scope>test</scope>
    </dependency>

    <dependency>
      <groupId>io.gpuflux</groupId>
      <artifactId>gpuflux-operators</artifactId>
      <version>${project.version}</version>
    </dependency>

    <dependency>
      <groupId>org.reactivestreams</groupId>
      <artifactId>reactive-streams-tck</artifactId>
      <version>1.0.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testng</groupId>
      <artifactId>testng</artifactId>
      <version>7.11.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.support</groupId>
      <artifactId>testng-engine</artifactId>
      <version>1.1.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor.tools</groupId>
      <artifactId>blockhound</artifactId>
      <version>${blockhound.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gpuflux</groupId>
      <artifactId>gpuflux-operators</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gpuflux</groupId>
      <artifactId>gpuflux-scheduler</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <!-- Without it, Reactor's automatic context propagation does nothing. -->
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>context-propagation</artifactId>
      <version>1.2.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
              <include>install/*/src/**/*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>two-devices</excludedGroups>
              <!-- Most of the time goes to building kernels, which takes one core. -->
              <forkCount>2</forkCount>
            </configuration>
          </execution>
          <!-- PoCL reads its list of devices once in a process. -->
          <execution>
            <id>two-devices</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>two-devices</groups>
              <environmentVariables>
                <POCL_DEVICES>pthread pthread</POCL_DEVICES>
              </environmentVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Runs the tests tagged "oclgrind" once more, on the simulator, which finds races and bad accesses. -->
    <profile>
      <id>oclgrind</id>
      <properties>
        <oclgrind.icd>/usr/lib/oclgrind/liboclgrind-rt-icd.so</oclgrind.icd>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>oclgrind</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <groups>oclgrind</groups>
                  <reportNameSuffix>oclgrind</reportNameSuffix>
                  <environmentVariables>
                    <OCL_ICD_VENDORS>${oclgrind.icd}</OCL_ICD_VENDORS>
                    <OCLGRIND_DATA_RACES>1</OCLGRIND_DATA_RACES>
                    <OCLGRIND_BUILD_OPTIONS>-cl-opt-disable</OCLGRIND_BUILD_OPTIONS>
                    <OCLGRIND_MAX_WGSIZE>16</OCLGRIND_MAX_WGSIZE>
                    <OCLGRIND_COMPUTE_UNITS>2</OCLGRIND_COMPUTE_UNITS>
                    <OCLGRIND_LOG>${project.build.directory}/oclgrind.log</OCLGRIND_LOG>
                    <CI>true</CI>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
