from attnbook import plots


class Holder:
    def method(self):
        return "```"


def test_source_is_dedented_and_fenced_beyond_its_own_backticks():
    shown = plots.source(Holder.method)._repr_markdown_()
    assert shown == '````python\ndef method(self):\n    return "```"\n````'
