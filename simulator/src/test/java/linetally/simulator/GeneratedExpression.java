package linetally.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.Json;

/** A JSONata expression of the kind that people write for a station, and a record for it. */
record GeneratedExpression(SplittableRandom random) {
  private static final Pattern HOLE = Pattern.compile("«(\\w+)»");

  /** The forms of each kind of value. Those before the first with a hole end an expression. */
  private static final Map<String, List<String>> FORMS =
      Map.ofEntries(
          forms("any", "«text» ¦ «number» ¦ «bool» ¦ «numbers» ¦ «texts» ¦ «object» ¦ «time»"),
          forms(
              "number",
              """
              n ¦ q ¦ 0 ¦ 1 ¦ 2.5 ¦ -3 ¦ steps[0].value ¦ steps[-1].value ¦ unit.count ¦ missing ¦ «number» + «number» ¦ «number» - «number»
              ¦ «number» * «number» ¦ («number») / 4 ¦ («number») % 3 ¦ -(«number») ¦ $number(digits) ¦ $number(«bool») ¦ $length(«text»)
              ¦ $count(«numbers») ¦ $count(«texts») ¦ $sum(«numbers») ¦ $max(«numbers») ¦ $min(«numbers») ¦ $average(«numbers»)
              ¦ $abs(«number») ¦ $floor(«number») ¦ $ceil(«number») ¦ $round(«number») ¦ $round(«number», «small») ¦ $power(«number», 2)
              ¦ $sqrt($abs(«number»)) ¦ («numbers»)[«small»] ¦ («bool» ? «number» : «number») ¦ ($x := «number»; $x * $x)
              ¦ $reduce(«numbers», function($a, $b) { $a + $b }, 0) ¦ $toMillis(«time») ¦ $number($string(«number»))
              ¦ $toMillis(local, "[D01].[M01].[Y0001] [H01]:[m01]:[s01]") ¦ $toMillis(zoned, "[Y0001]-[M01]-[D01] [H01]:[m01] [Z]")
              ¦ $parseInteger(whole, "0") ¦ (missing ?? «number») ¦ (n ?: «number»)\
              """),
          forms("small", "0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ -2 ¦ 7"),
          forms("limit", "0 ¦ 1 ¦ 2 ¦ 5"),
          forms(
              "part", "\".\" ¦ \"-\" ¦ \"A\" ¦ \" \" ¦ \"00\" ¦ \"$\" ¦ \"|\" ¦ \"\\\\\" ¦ \"ö\""),
          forms(
              "regex",
              "/\\d+/ ¦ /^A/ ¦ /([A-Z])(\\d)/ ¦ /[.,]/ ¦ /a/i ¦ /\\s+/ ¦ /(\\w+)-(\\w+)/ ¦ /0$/ ¦"
                  + " /(x)?(\\d)/"),
          forms(
              "with",
              "\"\" ¦ \"_\" ¦ \"$1\" ¦ \"$2$1\" ¦ \"$0$0\" ¦ \"$$\" ¦ \"\\\\\" ¦ \"$10\" ¦ \"a$\""),
          forms(
              "text",
              """
              s ¦ t ¦ digits ¦ "OK" ¦ "" ¦ steps[0].name ¦ unit.`serial-no` ¦ missing ¦ «text» & «text» ¦ «text» & («number») ¦ $string(«number»)
              ¦ $string(«bool») ¦ $string(«object») ¦ $string(«numbers») ¦ $substring(«text», «small») ¦ $substring(«text», «small», «small»)
              ¦ $substringBefore(«text», «part») ¦ $substringAfter(«text», «part») ¦ $uppercase(«text») ¦ $lowercase(«text») ¦ $trim(«text»)
              ¦ $pad(«text», «small» * 3) ¦ $pad(«text», -8, «part») ¦ $join(«texts») ¦ $join(«texts», «part») ¦ $replace(«text», «part», «with»)
              ¦ $replace(«text», «part», «with», «limit») ¦ $replace(«text», «regex», «with») ¦ $replace(«text», «regex», «with», «limit»)
              ¦ $replace(«text», «regex», function($m) { $m.match & $count($m.groups) }) ¦ $match(«text», «regex»)[0].match
              ¦ $match(«text», /([A-Z])(\\d)/)[0].groups[1] ¦ ((«text») ~> «regex»).match ¦ ((«text») ~> $trim() ~> $uppercase()) ¦ («texts»)[«small»]
              ¦ («bool» ? «text» : «text») ¦ $type(«any») ¦ $formatNumber(«number», «picture») ¦ $formatInteger($floor(«number»), "0000")
              ¦ $formatBase($floor(«number»), 16) ¦ $base64decode($base64encode(digits)) ¦ $encodeUrlComponent(«text»)
              ¦ $lookup({"1": "OK", "2": "NOK"}, $string(«number»))\
              """),
          forms("picture", "\"0.00\" ¦ \"#,##0.0\" ¦ \"000\" ¦ \"0.###\" ¦ \"0%\""),
          forms(
              "time",
              """
              at ¦ $fromMillis(millis) ¦ $fromMillis(millis, "[Y0001]-[M01]-[D01]T[H01]:[m01]:[s01][Z]", «offset»)
              ¦ $fromMillis(millis, "[Y0001]-[M01]-[D01]T[H01]:[m01]:[s01].[f001]Z")\
              """),
          forms("offset", "\"+0000\" ¦ \"+0200\" ¦ \"+0530\" ¦ \"-0500\" ¦ \"-0330\""),
          forms(
              "date",
              "\"[D].[M].[Y]\" ¦ \"[Y01][M01][D01]\" ¦ \"[X0001]-[W01]\" ¦ \"[d] [F1]\" ¦ \"[h]:[m]"
                  + " [P]\" ¦ \"[D01] [MNn,3-3] [FNn]\""),
          forms(
              "bool",
              """
              ok ¦ true ¦ false ¦ «number» = «number» ¦ «number» != «number» ¦ «number» > «number» ¦ «number» <= «number» ¦ «text» = «text»
              ¦ «text» != «text» ¦ «text» < «text» ¦ («any») = («any») ¦ («numbers») = («numbers») ¦ [q] = [1] ¦ «text» in «texts» ¦ «number» in «numbers»
              ¦ («bool») and («bool») ¦ («bool») or («bool») ¦ $not(«any») ¦ $boolean(«any») ¦ $exists(«any») ¦ $contains(«text», «part»)
              ¦ $contains(«text», «regex») ¦ none = null ¦ $exists(steps[«test»])\
              """),
          forms(
              "test",
              "result = \"PASS\" ¦ result != \"PASS\" ¦ value > 2 ¦ $exists(result) ¦ name = $$.s"
                  + " or value = 1"),
          forms(
              "numbers",
              """
              list ¦ steps.value ¦ [] ¦ [1..3] ¦ [«number», «number»] ¦ steps[«test»].value ¦ steps[«test»].value[] ¦ $sort(«numbers») ¦ $distinct(«numbers»)
              ¦ $reverse(«numbers») ¦ $append(«numbers», «numbers») ¦ («numbers»).($ * 2) ¦ («numbers»)[$ > 1] ¦ («numbers»)^(>$) ¦ steps^(value).value
              ¦ $map(«numbers», function($v, $i) { $v + $i }) ¦ $filter(«numbers», function($v) { $v > 1 }) ¦ steps#$i.($i + value)
              ¦ $sort(«numbers», function($a, $b) { $a < $b }) ¦ $match(«text», «regex», «limit»).index\
              """),
          forms(
              "texts",
              """
              steps.name ¦ steps.result ¦ $keys(unit) ¦ [«text», «text»] ¦ steps[«test»].name ¦ $split(«text», «part») ¦ $split(«text», «regex»)
              ¦ $split(«text», «part», «limit») ¦ $sort(«texts») ¦ $distinct(«texts») ¦ $map(«numbers», $string) ¦ $map(«texts», $trim) ¦ $match(«text», «regex»).match
              ¦ $sort(steps, function($a, $b) { $a.value > $b.value }).name ¦ steps.(%.s & name) ¦ steps@$a.steps@$b[$a.value < $b.value].($a.name & $b.name)
              ¦ $each(unit, function($v, $k) { $k & $v }) ¦ [$fromMillis(millis, «date», «offset»)] ¦ **.name\
              """),
          forms(
              "object",
              """
              unit ¦ steps[0] ¦ {"a": «any», "b": «any»} ¦ steps{"of " & name: value} ¦ steps.{"n": name, "v": value, "r": result} ¦ $merge([unit, {"count": «number»}])
              ¦ $sift(unit, function($v) { $type($v) = "number" }) ¦ $spread(unit) ¦ $zip(steps.name, list) ¦ unit.* ¦ steps[«test»]\
              """));

  private static final Map<String, List<String>> DATA =
      Map.ofEntries(
          forms(
              "n",
              "0 ¦ 1 ¦ 1.0 ¦ 5 ¦ 4.5 ¦ -2.5 ¦ 0.1 ¦ 12.345 ¦ 1200 ¦ 3000000000 ¦ 0.005 ¦ 2.50"),
          forms(
              "s",
              "\"A1001\" ¦ \"1.200\" ¦ \" a  b \" ¦ \"\" ¦ \"B7-x 00\" ¦ \"Größe\" ¦ \"OK\" ¦"
                  + " \"a|b\\\\c$\" ¦ \"1\""),
          forms(
              "digits",
              "\"1\" ¦ \"12.50\" ¦ \"-0.25\" ¦ \"007\" ¦ \"1.25E+01\" ¦ \"0.12345678901234567\" ¦"
                  + " \"0x1F\""),
          forms(
              "result",
              ", \"result\": \"PASS\" ¦ , \"result\": \"FAIL\" ¦ , \"result\": \"PASS\", \"more\":"
                  + " null ¦ , \"more\": 1"),
          forms("step", "{\"name\": «s», \"value\": «n»«result»}"),
          forms("steps", "[«step»] ¦ «step» ¦ [«step», «step»] ¦ [«step», «step», «step»] ¦ []"),
          forms("millis", "1790568001250 ¦ 1798761600000 ¦ 1767139200000 ¦ 1709164800000"),
          forms("offset", "+02:00 ¦ -05:00 ¦ -03:30 ¦ +05:45"),
          forms(
              "record",
              """
              {"n": «n», "q": «n», "s": «s», "t": «s», "digits": «digits», "whole": "0042", "ok": true, "none": null, "list": [«n», «n», «n»],
               "steps": «steps», "unit": {"serial-no": «s», "count": «n»}, "millis": «millis», "at": "2026-09-28T06:00:01.25«offset»",
               "local": "28.09.2026 06:00:01", "zoned": "2026-09-28 06:00 «offset»"}\
              """));

  private static Map.Entry<String, List<String>> forms(String kind, String forms) {
    return Map.entry(kind, List.of(forms.split("\\s+¦ ", -1)));
  }

  String expression() {
    return filled(FORMS, "any", random.nextInt(3, 7));
  }

  JsonNode record() {
    return Json.read(filled(DATA, "record", 9), JsonNode.class);
  }

  private String filled(Map<String, List<String>> grammar, String kind, int depth) {
    List<String> all = grammar.get(kind);
    List<String> ends = all.stream().takeWhile(form -> !form.contains("«")).toList();
    List<String> forms = ends.isEmpty() || (depth > 1 && random.nextInt(5) > 0) ? all : ends;
    return HOLE.matcher(forms.get(random.nextInt(forms.size())))
        .replaceAll(hole -> Matcher.quoteReplacement(filled(grammar, hole.group(1), depth - 1)));
  }
}
