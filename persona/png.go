package persona

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	_ "image/gif"  // avatars are converted to PNG
	_ "image/jpeg" // likewise
	"image/png"
	"io"
	"strings"
)

const (
	pngSignature    = "\x89PNG\r\n\x1a\n"
	chunkFrame      = 12 // length, type and checksum
	maxAvatarPixels = 4096 * 4096
)

// splitPNG returns a PNG file without its card chunks and its end, and those chunks by keyword:
// each as its type and what follows the keyword.
func splitPNG(data []byte) (picture []byte, cards map[string][]byte, err error) {
	picture, cards = []byte(pngSignature), map[string][]byte{}
	for rest := data[len(pngSignature):]; ; {
		if len(rest) < chunkFrame || uint64(binary.BigEndian.Uint32(rest)) > uint64(len(rest)-chunkFrame) {
			return nil, nil, invalid("the PNG file is cut off")
		}
		size := int(binary.BigEndian.Uint32(rest))
		kind, chunk := string(rest[4:8]), rest[:size+chunkFrame]
		rest = rest[len(chunk):]
		if kind == "IEND" {
			return picture, cards, nil
		}
		if kind == "tEXt" || kind == "zTXt" || kind == "iTXt" {
			keyword, text, _ := bytes.Cut(chunk[8:8+size], []byte{0})
			if name := strings.ToLower(string(keyword)); name == "chara" || name == "ccv3" {
				cards[name] = append([]byte(kind), text...)
				continue
			}
		}
		picture = append(picture, chunk...)
	}
}

func appendChunk(file []byte, kind string, body []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(body)))
	start := len(file)
	file = append(append(file, kind...), body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

func readPNG(data []byte) (*File, error) {
	picture, cards, err := splitPNG(data)
	if err != nil {
		return nil, err
	}
	text, ok := cards["ccv3"]
	if !ok {
		text, ok = cards["chara"]
	}
	if !ok {
		return nil, invalid("the picture holds no character card; chat apps and image editors strip it, so use the original file")
	}
	card, err := chunkCard(string(text[:4]), text[4:])
	if err != nil {
		return nil, invalid("the card in the picture is damaged: %v", err)
	}
	return readJSON(card, imageURL(appendChunk(picture, "IEND", nil)), nil)
}

// chunkCard returns the JSON that a text chunk holds after its keyword.
func chunkCard(kind string, text []byte) ([]byte, error) {
	packed := kind == "zTXt"
	if packed && len(text) > 0 {
		text = text[1:] // the method, of which there is one
	} else if kind == "iTXt" && len(text) > 2 {
		packed = text[0] != 0
		fields := bytes.SplitN(text[2:], []byte{0}, 3) // a language, the keyword in it, and the text
		text = fields[len(fields)-1]
	}
	if packed {
		r, err := zlib.NewReader(bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
		if text, err = io.ReadAll(io.LimitReader(r, MaxFileSize+1)); err != nil {
			return nil, err
		} else if len(text) > MaxFileSize {
			return nil, fmt.Errorf("unpacked, it is over the limit of %d MiB", MaxFileSize>>20)
		}
	}
	if bytes.HasPrefix(text, []byte("{")) {
		return text, nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(string(text), "=\r\n "))
}

func writePNG(c *Card) ([]byte, error) {
	own := extension{Card: *c}
	avatar, ext := imageOf(c.Avatar)
	var file []byte
	if ext == "png" {
		file, _, _ = splitPNG(avatar)
	}
	if own.Placeholder = file == nil; own.Placeholder {
		var buf bytes.Buffer
		if err := png.Encode(&buf, standIn(avatar, c.Name)); err != nil {
			return nil, err
		}
		file = buf.Bytes()[:buf.Len()-chunkFrame]
	} else {
		own.Avatar = ""
	}
	icon := &asset{Type: "icon", URI: defaultURI, Name: "main", Ext: "png"}
	for i, keyword := range []string{"chara", "ccv3"} {
		card := writeCard(own, 2+i, icon).rest()
		file = appendChunk(file, "tEXt", base64.StdEncoding.AppendEncode([]byte(keyword+"\x00"), card))
	}
	return appendChunk(file, "IEND", nil), nil
}

// standIn returns the avatar if it can be converted, else a plain picture in a colour of the name's own.
func standIn(avatar []byte, name string) image.Image {
	if size, _, err := image.DecodeConfig(bytes.NewReader(avatar)); err == nil && size.Width*size.Height > 0 && size.Width*size.Height <= maxAvatarPixels {
		if picture, _, err := image.Decode(bytes.NewReader(avatar)); err == nil {
			return picture
		}
	}
	h := hash(name)
	shade := color.RGBA{R: 128 | uint8(h), G: 128 | uint8(h>>8), B: 128 | uint8(h>>16), A: 255}
	return image.NewPaletted(image.Rect(0, 0, 400, 600), color.Palette{shade})
}
