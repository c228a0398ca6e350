package terms

import (
	"slices"
	"strings"
	"sync"
)

// everyday lists, for words that people use to ask about their lives, the words that they use to tell of them.
const everyday = `
pet animal: dog cat puppy kitten hamster rabbit bunny parrot turtle snake lizard goldfish horse
sport exercise workout fitness: run jog swim gym yoga pilates hike bike cycling tennis soccer football basketball baseball volleyball badminton golf ski snowboard surf skate boxing climbing marathon weights
hobby pastime activity: paint draw read write hike camp cook bake garden knit dance sing swim fish photography gaming pottery yoga chess
instrument: guitar piano violin cello drum flute clarinet saxophone trumpet ukulele
music: song band album concert singer jazz rock pop rap classical playlist
food dish meal cuisine: eat cook recipe pizza pasta sushi burger salad soup steak chicken rice noodle curry taco sandwich dinner lunch breakfast
dessert snack: cake cookie pie chocolate candy brownie pudding pastry
drink beverage: coffee tea beer wine juice soda cocktail latte whisky
fruit: apple banana orange mango peach strawberry grape watermelon
family relative: mother father parent sister brother son daughter child wife husband grandmother grandfather aunt uncle cousin niece nephew
parent: mother father
sibling: sister brother
child: son daughter baby
partner spouse relationship: wife husband girlfriend boyfriend fiance married dating single
job career profession occupation: work company boss hired office business internship
education study degree: school college university major class course exam graduate
health illness disease injury medical: sick doctor hospital pain hurt surgery diagnosed allergy flu fever medicine
travel trip vacation holiday: travel trip vacation visit flight abroad
country: america usa canada mexico brazil argentina england britain uk ireland france germany italy spain portugal greece netherlands switzerland sweden norway poland russia turkey egypt india china japan korea thailand vietnam indonesia australia
city: york angeles chicago boston seattle francisco miami toronto london paris berlin rome madrid barcelona amsterdam tokyo seoul beijing shanghai sydney dubai
language: english spanish french german italian portuguese russian chinese mandarin japanese korean arabic
vehicle: car truck bike motorcycle
book: novel read author
movie: watch cinema
clothes clothing: shirt dress jacket coat jeans shoes sweater hoodie
color: red blue green yellow purple pink black white
art artwork: paint draw sketch sculpture
live: moved hometown
favorite enjoy: love favorite enjoy
buy purchase: buy purchase ordered
start begin: start begin
gift present: gift
宠物: 猫 狗 仓鼠 兔子 鹦鹉 乌龟 金鱼
运动 锻炼: 跑步 晨跑 游泳 健身 瑜伽 徒步 爬山 骑行 篮球 足球 网球 羽毛 乒乓 滑雪 运动 锻炼
爱好: 画画 摄影 读书 钓鱼 烘焙 唱歌 跳舞 书法 收藏 游戏 手工
乐器: 吉他 钢琴 提琴 古筝 二胡 琵琶 笛子
饮料: 咖啡 奶茶 果汁 可乐 啤酒
水果: 苹果 香蕉 橙子 芒果 草莓 葡萄 西瓜
家人 亲戚: 妈 爸 父母 姐 哥 弟 妹 儿子 女儿 老婆 老公 奶奶 爷爷 外婆 外公
父母 爸妈: 父母 爸 妈 父亲 母亲
母亲 妈妈 老妈: 母亲 妈
父亲 爸爸 老爸: 父亲 爸
妻子 老婆 太太 媳妇: 妻子 老婆 太太 媳妇
丈夫 老公: 丈夫 老公
孩子 小孩: 孩子 儿子 女儿 宝宝
对象 伴侣: 女友 男友 老婆 老公
工作 职业: 上班 公司 入职 老板 同事
健康 生病 身体: 医院 医生 感冒 发烧 手术 过敏 体检 疼
旅行 旅游: 旅行 旅游 出游 度假
名字: 叫
购买 采购: 买 下单
开心 高兴 快乐: 开心 高兴 快乐
难过 伤心: 难过 伤心
害怕 恐惧: 害怕 恐惧`

var narrower = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	term := func(word string) string {
		if word[0] < 0x80 {
			return Stem(word)
		}
		return word
	}
	for line := range strings.Lines(strings.TrimSpace(everyday)) {
		heads, members, _ := strings.Cut(line, ":")
		for head := range strings.FieldsSeq(heads) {
			head = term(head)
			for member := range strings.FieldsSeq(members) {
				if member = term(member); member != head && !slices.Contains(all[head], member) {
					all[head] = append(all[head], member)
				}
			}
		}
	}
	return all
})

// Related returns the terms that a text may use where a question uses term: "cello" for "instrument", 妈 for 母亲.
// It knows a few dozen everyday words. The caller must not change the result.
func Related(term string) []string { return narrower()[term] }
