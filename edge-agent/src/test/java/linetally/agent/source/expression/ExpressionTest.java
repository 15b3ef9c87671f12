package linetally.agent.source.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import linetally.agent.Events;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
  private static final String RECORD =
      "{'big':12345678901234567891,'fine':0.12345678901234567891,'t':12.50,'n':3,'one':1.0,'s':'ab','none':null,'list':[1,2.5],'empty':[]}";

  private static String result(String expression) throws BadEvent {
    return Json.write(
        new Expression(expression).evaluate(Events.json(RECORD), Map.of("file", "a.csv")).value());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"a": big, "b": fine, "c": t}            | {"a":12345678901234567891,"b":0.12345678901234567891,"c":12.50}
          $merge([$, {"n": n + 1}]).[big, n, none] | [12345678901234567891,4,null]
          $string(big) & "-" & fine                | "12345678901234567891-0.12345678901234567891"
          $number("12345678901234567891")          | 12345678901234567891
          $number(" 1.250000E+01") * 2             | 25
          $string($number("1234567890.1234567"))   | "1234567890.1234567"
          $replace("1.200", ".", "", 1)            | "1200"
          $replace("aa", /a/, "$0b", 2)            | "abab"
          $count($match("aaa", /a/, 2))            | 2
          [[one] = [1], $distinct([one, 1, 2])]    | [true,1,2]
          $sort([5, 4.5, 3000000000])              | [4.5,5,3000000000]
          $formatNumber(12.345, "0.00")            | "12.34"
          [missing = "a", n != "", n = null]       | [false,true,false]
          $exists(missing) and missing != "CAL"    | false
          [s in [1, "ab"], (s ~> /^a/).match]      | [true,"a"]
          ["09" < "10", s ? "0" : "1"]             | [true,"0"]
          [none != null, n != null, none = "E1"]   | [false,true,false]
          none != null and none != "NOK"           | false
          0.1 + 0.2                                | 0.3
          $abs(-t) + $sum(list)                    | 16
          $map(["1", "2"], $number)                | [1,2]
          $replace(s, /a(.)/, "$1") & $file        | "ba.csv"
          $pad(s, -4, "0")                         | "00ab"
          {"a": missing, "b": empty, "c": none}    | {"b":[],"c":null}
          {"text": "$now() is no call"}            | {"text":"$now() is no call"}
          """)
  void noDigitIsLost(String expression, String expected) throws BadEvent {
    assertThat(result(expression)).isEqualTo(expected);
  }

  @ParameterizedTest
  @Timeout(20)
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          big + 1                                                             | would round the number 12345678901234567891
          big = 1                                                             | would round
          $sum([fine])                                                        | would round
          9007199254740990 + 5                                                | would round
          $number("12,5")                                                     | needs a decimal point
          $number("12f")                                                      | needs a decimal point
          mode != "CAL"                                                       | the record has no field mode
          n = 3 and torque > 5 ? "NOK" : "OK"                                 | the record has no field torque
          none != "NOK" ? "OK" : "NOK"                                        | the field none is null
          n != none                                                           | the field none is null
          list[$ > 9] != 1                                                    | one side has no value
          {"p": "false"}.(p ? "OK" : "NOK")                                   | the text "false" is neither true nor false
          {"p": "0"}.$not(p)                                                  | the text "0" is neither true nor false
          n = 3 and "FALSE"                                                   | neither true nor false
          "9.5" <= "12.0"                                                     | letter by letter
          "1" = 1                                                             | compares the text "1" with the number 1
          n = true                                                            | compares the number 3 with the Boolean true
          "1" in list                                                         | compares the text "1" with the number 1
          list = 1                                                            | write value in list
          $fromMillis(0, "[X0001]-[W01]")                                     | do not get weeks right
          $toMillis("2026-09-28 06:00 -03:30", "[Y]-[M]-[D] [H]:[m] [Z]")     | -03:30
          (s ~> /(a)b/).groups[0]                                             | only $match
          $pad("", 60, "a") ~> /(.*a){25}b/                                   | runs too long
          ($l := [1..900]; $count($l@$a.$l@$b.$l@$c.$a))                      | gives too much
          ($l := [1..900]; $count($l.$l.{"a": 1}))                            | gives too much
          ($w := $pad("", 9000); $string([1..9000].{"w": $w}))                | gives too much
          ($w := {"w": $pad("", 9000)}; $count($map([1..9000].$w, $string)))  | gives too much
          ($w := {"w": $pad("", 9000)}; [1..9000].$w & "")                    | gives too much
          $join([1..90000].(""), $pad("", 9000))                                | gives too much
          $count($reduce([1..40], function($a, $b) { {"l": $a, "r": $a} }, 1).**) | gives too much
          s > 3                                                               | same data type
          ($f := function($x) { $f($x + 1) }; $f(0))                          | runs too long
          ($f := function($x) { 1 + $f($x) }; {"a": 1, "b": $f(0)})           | runs too long
          [1..5000].[1..5000].($ + 1)                                         | too
          [1..9000000]                                                        | gives too much
          $reduce([1..40], function($a, $b) { $a & $a }, "x")                 | gives too much
          $reduce([1..30], function($a, $b) { {"l": $a, "r": $a} }, 1)        | gives too much
          $pad(s, 999999999)                                                  | gives too much
          $replace($pad("", 9000), " ", $pad("", 9000))                       | gives too much
          $contains($pad("", 60, "a"), /(.*a){25}b/)                          | runs too long
          $toMillis("06:00", "[H]:[m]")                                       | Give its picture a year
          {"f": $sum}                                                         | no value
          $error("no good")                                                   | no good
          """)
  void whatFailsSaysWhy(String expression, String cause) {
    assertThatThrownBy(() -> result(expression))
        .isInstanceOf(BadEvent.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '^',
      textBlock =
          """
          {"a": b                  # not valid JSONata at character 7
          {"at": $now()}           # $now is not allowed
          ($r := $random; $r())    # $random is not allowed
          $eval("$no" & "w()")     # $eval is not allowed
          $shuffle(list)           # $shuffle is not allowed
          $millis()                # $millis is not allowed
          $ ~> |list|{"a": 1}|     # $merge
          """)
  void whatCouldGiveTwoResultsIsRefusedAtTheStart(String expression, String cause) {
    assertThatThrownBy(() -> new Expression(expression))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }
}
