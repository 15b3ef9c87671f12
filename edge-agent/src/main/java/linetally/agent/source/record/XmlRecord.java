package linetally.agent.source.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import java.io.StringReader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;

/** Reads an XML document's root element. It opens nothing else, and expands no entity. */
public final class XmlRecord {
  private static final Pattern ROOT = Pattern.compile("<([^?!/\\s>][^\\s/>]*+)");
  private static final Pattern COMMENT = Pattern.compile("(?s)<!--.*?(-->|\\z)");

  private final XMLStreamReader xml;
  private final RecordTree tree = new RecordTree();

  private XmlRecord(XMLStreamReader xml) {
    this.xml = xml;
  }

  static ObjectNode read(String text) throws BadEvent {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    // An element of a longer file may use a prefix that only its root declares.
    factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    try {
      XMLStreamReader xml = factory.createXMLStreamReader(new StringReader(text));
      JsonNode root = MissingNode.getInstance();
      while (xml.hasNext()) {
        if (xml.next() == XMLStreamConstants.START_ELEMENT) {
          root = new XmlRecord(xml).element(1);
        }
      }
      return root instanceof ObjectNode object ? object : Json.object().set("text", root);
    } catch (XMLStreamException | RuntimeException e) {
      int line =
          e instanceof XMLStreamException known && known.getLocation() != null
              ? known.getLocation().getLineNumber()
              : 1;
      String cause = String.valueOf(e.getMessage()).replaceFirst("(?s).*Message: ", "");
      throw BadEvent.malformed(
          isUnfinished(text)
              ? "The XML is cut off: its root element is not closed. If it has many parts, set the"
                  + " source's element."
              : "Not valid XML at line %d: %s".formatted(line, Ascii.truncate(cause, 200, "...")));
    }
  }

  /** For a text that is no valid XML: whether it can be the start of some. */
  public static boolean isUnfinished(String text) {
    String bare = JsonRecords.withoutPadding(COMMENT.matcher(text).replaceAll(""));
    Matcher root = ROOT.matcher(bare);
    return bare.startsWith("<")
        && !(root.find()
            && (bare.matches("(?s)[^>]*+(>[^>]*+)?/>")
                || Pattern.compile("</" + Pattern.quote(root.group(1)) + "\\s*>")
                    .matcher(bare)
                    .find()));
  }

  public static String withoutPrefix(String name) {
    return name.substring(name.indexOf(':') + 1);
  }

  private JsonNode element(int depth) throws XMLStreamException, BadEvent {
    if (depth > EventForm.MAX_DEPTH) {
      throw BadEvent.malformed("It is nested deeper than the limit of 32 levels.");
    }
    ObjectNode object = Json.object();
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      String name = xml.getAttributeLocalName(i);
      if (!name.equals("xmlns")
          && !name.startsWith("xmlns:")
          && !"xmlns".equals(xml.getAttributePrefix(i))) {
        tree.add(object, withoutPrefix(name), TextNode.valueOf(xml.getAttributeValue(i)));
      }
    }
    StringBuilder characters = new StringBuilder();
    for (int event = xml.next(); event != XMLStreamConstants.END_ELEMENT; event = xml.next()) {
      if (event == XMLStreamConstants.START_ELEMENT) {
        tree.add(object, withoutPrefix(xml.getLocalName()), element(depth + 1));
      } else if (event == XMLStreamConstants.ENTITY_REFERENCE) {
        throw BadEvent.malformed(
            "It has the entity &" + xml.getLocalName() + ";, and the agent expands none.");
      } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
        characters.append(xml.getText());
      }
    }
    TextNode text = TextNode.valueOf(characters.toString().strip());
    if (!object.isEmpty() && !text.textValue().isEmpty()) {
      tree.add(object, "text", text);
    }
    return object.isEmpty() ? text : object;
  }
}
