"""reStructuredText as HTML, which is not yet sanitized. No directive reads a file."""

from html import escape

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Parser
from docutils.writers.html5_polyglot import HTMLTranslator, Writer

from council.adrs.markup import plain

_LONGEST_LINE = 10_000
_SETTINGS = {
    "_disable_config": True,  # a repository could hold a docutils.conf
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "stylesheet_path": [],
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "halt_level": 5,
    "warning_stream": False,
    "traceback": True,
}


def rst_html(text: str) -> str:
    """Returns nothing for a document with lines too long, or nesting too deep, for docutils."""
    if any(len(line) > _LONGEST_LINE for line in text.expandtabs().split("\n")):
        return ""
    writer = Writer()
    writer.translator_class = _Translator
    parser = Parser(rfc2822=True)  # reads the header of a PEP
    try:
        parts = publish_parts(text, parser=parser, writer=writer, settings_overrides=_SETTINGS)
    except RecursionError:
        return ""
    # Notes and footnotes are asides, a tag that documents may not use.
    return parts["body"].replace("<aside", "<blockquote").replace("</aside", "</blockquote")


class _Translator(HTMLTranslator):
    """Writes the tags that Markdown gives, and shows as source what docutils does not know."""

    def _write(self, html: str) -> None:
        self.body.append(html)
        raise nodes.SkipNode

    def visit_section(self, node: nodes.section) -> None:
        if "system-messages" in node["classes"]:
            raise nodes.SkipNode
        super().visit_section(node)

    def visit_title(self, node: nodes.title) -> None:
        if isinstance(node.parent, nodes.section):
            tag, anchor = f"h{min(self.section_level, 6)}", "".join(node.parent["ids"][:1])
            self._write(f'<{tag} id="{escape(anchor)}">{escape(node.astext())}</{tag}>\n')
        super().visit_title(node)

    def visit_literal(self, node: nodes.literal) -> None:
        self._write(f"<code>{escape(node.astext())}</code>")

    def visit_image(self, node: nodes.image) -> None:
        """Leaves the file unread, even with `:loading: embed`."""
        self._write(f'<img src="{escape(node["uri"])}" alt="{escape(node.get("alt", ""))}">')

    def visit_problematic(self, node: nodes.problematic) -> None:
        """Shows the text of a role that only Sphinx knows as code."""
        text = node.astext()
        self._write(f"<code>{escape(plain(text))}</code>" if text[:1] == ":" else escape(text))

    def visit_system_message(self, node: nodes.system_message) -> None:
        """Shows the source that an error left out. A badly underlined title is kept anyway."""
        sources = [each.astext() for each in node.findall(nodes.literal_block)]
        kept = "line too short" in node.astext().partition("\n")[0]
        self._write("" if kept else "".join(f"<pre>{escape(each)}</pre>\n" for each in sources))
