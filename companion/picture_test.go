package companion_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func (w *world) photo() []byte {
	var out bytes.Buffer
	w.is.NoErr(png.Encode(&out, image.NewGray(image.Rect(0, 0, 2, 2))))
	return out.Bytes()
}

func dataURL(data []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(data)
}

func (w *world) attachments(id string) []memory.Attachment {
	m, err := w.store.Message(w.t.Context(), lin.View(), "", id)
	w.is.NoErr(err)
	return m.Attachments
}

func TestAPictureIsDescribedFoundAndForgotten(t *testing.T) {
	vision := modeltest.NewModel(modeltest.Fail(503, "busy"), modeltest.Say("A ginger cat asleep on a keyboard."))
	w, ctx := newWorld(t, companion.Options{Vision: vision, NoContinuity: true}), t.Context()
	w.chat(companion.Input{Session: "a", ID: "m", Images: []string{dataURL(w.photo())}})
	has(t, w.model.Last().Messages[1].Parts[1].ImageURL, "data:image/png")
	w.is.Equal(vision.Calls(), 0) // the reply does not wait for it
	w.restart()

	_, err := w.DescribePictures(ctx)
	w.is.True(err != nil)
	for _, want := range []int{0, 1, 0} {
		n, err := w.DescribePictures(ctx)
		w.is.NoErr(err)
		w.is.Equal(n, want)
		w.pass(10 * time.Minute)
	}
	has(t, w.say("b", "Remember the cat I showed you?"), "ginger cat")
	has(t, w.say("a", "cute, right"), `[image: "A ginger cat`)

	hash := w.attachments("m")[0].Hash
	data, mediaType, err := w.Picture(ctx, lin.View(), hash)
	w.is.NoErr(err)
	w.is.Equal(data, w.photo())
	w.is.Equal(mediaType, "image/png")
	_, _, err = w.Picture(ctx, memory.View{Scope: lin, Scene: "group:1", Scenes: []string{"group:1"}}, hash)
	w.is.True(errors.Is(err, memory.ErrNotFound))
	w.forget(memory.Target{Session: "a"})
	_, _, err = w.Picture(ctx, lin.View(), hash)
	w.is.True(errors.Is(err, memory.ErrNotFound))
}

func TestOfOtherAttachmentsOnlyTheFactIsKept(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a URL was fetched") }))
	defer site.Close()
	vision := modeltest.NewModel()
	w, blind := newWorld(t, companion.Options{Vision: vision}), newWorld(t, companion.Options{})
	in := request(model.Message{Role: model.User, Parts: []model.Part{
		{Type: model.ImagePart, ImageURL: site.URL + "/cat.png"},
		{Type: model.ImagePart, ImageURL: dataURL(append(w.photo(), make([]byte, companion.MaxPicture)...))},
		{Type: model.ImagePart, ImageURL: dataURL([]byte("<svg onload=x>"))},
		{Type: "input_audio"},
	}})
	in.ID = "m"
	stage := w.chat(in).Trace.Stages[0]
	w.is.Equal([]any{stage.Name, stage.Status}, []any{"pictures", companion.Skipped})
	has(t, stage.Reason, "attachments: 4; kept to be described: 0")
	w.is.Equal(w.attachments("m"), []memory.Attachment{{Type: "image"}, {Type: "image"}, {Type: "image"}, {Type: "audio"}})
	blind.chat(companion.Input{Images: []string{dataURL(w.photo())}})
	for _, w := range []*world{w, blind} {
		w.flush()
		for range w.store.Records(t.Context(), lin.Everything(), memory.RecordQuery{Kind: backend.OwnKinds + "image"}) {
			t.Fatal("a picture was kept")
		}
	}
}
