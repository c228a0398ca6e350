package dsh

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/companion-go/companion/dsh/internal/change"
	"github.com/companion-go/companion/internal/plain"
)

// editManifest lists the plugin in a profile's package.json as `dsh plugin add` would, or takes it out.
// The rest of the file keeps its layout.
func editManifest(set *change.Set, profile string, listed bool) error {
	name := manifestPath(profile)
	// DSH cannot read a file with a byte order mark, so none is written back.
	data, err := plain.Decode(set.Read(name))
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	root, err := hujson.Parse(data)
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	var bundles *hujson.Array
	if found := root.Find("/dsh/profile/bundles"); found != nil {
		bundles, _ = found.Value.(*hujson.Array)
	}
	top, _ := root.Value.(*hujson.Object)
	if !listed && bundles == nil {
		return nil
	} else if bundles == nil {
		return fmt.Errorf("%s has no list dsh.profile.bundles; add the plugin's tarball in DSH instead", name)
	}
	isOurs := func(v hujson.Value) bool {
		literal, ok := v.Value.(hujson.Literal)
		return ok && literal.String() == pluginName
	}
	if listed && root.Find("/dependencies") == nil {
		setMember(top, "dependencies", &hujson.Object{})
	}
	dependencies := &hujson.Object{}
	if found := root.Find("/dependencies"); found != nil {
		if dependencies, _ = found.Value.(*hujson.Object); dependencies == nil {
			return fmt.Errorf("%s: dependencies must be an object", name)
		}
	}

	if listed {
		setMember(dependencies, pluginName, hujson.String("file:./"+pluginName))
	} else {
		deleteMember(dependencies, pluginName)
		bundles.Elements = slices.DeleteFunc(bundles.Elements, isOurs)
	}
	if listed && !slices.ContainsFunc(bundles.Elements, isOurs) {
		added := hujson.Value{Value: hujson.String(pluginName)}
		if n := len(bundles.Elements); n > 0 {
			added.BeforeExtra = indent(bundles.Elements[n-1])
		}
		bundles.Elements = append(bundles.Elements, added)
	}
	// Left on a last item, this would be written as a trailing comma.
	if n := len(bundles.Elements); n > 0 {
		bundles.Elements[n-1].AfterExtra = nil
	}
	if n := len(dependencies.Members); n > 0 {
		dependencies.Members[n-1].Value.AfterExtra = nil
	}
	if edited := root.Pack(); !bytes.Equal(edited, data) {
		set.Write(name, edited)
	}
	return nil
}

func named(name string) func(hujson.ObjectMember) bool {
	return func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name }
}

func deleteMember(object *hujson.Object, name string) {
	object.Members = slices.DeleteFunc(object.Members, named(name))
}

// setMember gives a member another value, or adds it, indented like the one before.
func setMember(object *hujson.Object, name string, value hujson.ValueTrimmed) {
	if i := slices.IndexFunc(object.Members, named(name)); i >= 0 {
		object.Members[i].Value.Value = value
		return
	}
	member := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name)},
		Value: hujson.Value{Value: value, BeforeExtra: hujson.Extra(" ")},
	}
	if n := len(object.Members); n > 0 {
		member.Name.BeforeExtra = indent(object.Members[n-1].Name)
	}
	object.Members = append(object.Members, member)
}

// indent returns the white space right before v.
func indent(v hujson.Value) hujson.Extra {
	return v.BeforeExtra[len(bytes.TrimRight(v.BeforeExtra, " \t\r\n")):]
}
