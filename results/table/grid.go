package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// Style says how to write for one stream.
type Style struct{ Colour bool }

// Column is the head of a column.
type Column struct {
	Title string
	Right bool // as for numbers
}

// Grid is text in aligned columns. A column that is empty in every row is left out.
type Grid struct {
	Columns []Column
	rows    []gridRow
}

type gridRow struct {
	cells []string
	tail  string
}

// Add appends a row.
func (g *Grid) Add(cells ...string) { g.AddWithTail(cells, "") }

// AddWithTail appends a row whose first cells are followed by text that runs across the other columns.
func (g *Grid) AddWithTail(cells []string, tail string) {
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i] = Plain(cells[i])
	}
	g.rows = append(g.rows, gridRow{cells, Plain(tail)})
}

// Write writes the titles and the rows.
func (g *Grid) Write(w io.Writer, style Style) {
	widths, titles := make([]int, len(g.Columns)), make([]string, len(g.Columns))
	for _, row := range g.rows {
		for i, cell := range row.cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for i, column := range g.Columns {
		if titles[i] = Plain(column.Title); widths[i] > 0 {
			widths[i] = max(widths[i], utf8.RuneCountInString(titles[i]))
		}
	}
	if head := g.line(gridRow{cells: titles}, widths, Style{}); head != "" {
		fmt.Fprintln(w, style.paint(bold, head))
	}
	for _, row := range g.rows {
		fmt.Fprintln(w, g.line(row, widths, style))
	}
}

func (g *Grid) line(row gridRow, widths []int, style Style) string {
	var line strings.Builder
	for i, cell := range row.cells {
		if widths[i] == 0 {
			continue
		}
		padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
		if g.Columns[i].Right {
			line.WriteString(padding)
			padding = ""
		}
		line.WriteString(style.verdict(cell) + padding + "  ")
	}
	return strings.TrimRight(line.String()+style.paint(red, row.tail), " ")
}

// The ANSI codes.
const bold, red, green = "1", "31", "32"

func (s Style) paint(code, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s Style) verdict(cell string) string {
	switch cell {
	case "ok":
		return s.paint(green, cell)
	case "wrong":
		return s.paint(red, cell)
	}
	return cell
}
