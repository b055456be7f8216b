package scenarios

import "github.com/collsim/collsim/internal/files/document"

func foldKey() document.Key[draft] {
	names := document.OneOf[Fold]("way to fold", "auto", "off", "on")
	// Many programs read YAML's off and on as booleans, and write them back as false and true.
	read := func(n *document.Node) (Fold, error) {
		switch on, err := document.Bool().Read(n); {
		case err != nil:
			return names.Read(n)
		case on:
			return FoldOn, nil
		}
		return FoldOff, nil
	}
	return document.Field("fold", "Whether a few nodes may stand in for all: in a long step, never, or wherever they can",
		document.Type[Fold]{Schema: names.Schema, Read: read}, func(d *draft) *Fold { return &d.Fold })
}
