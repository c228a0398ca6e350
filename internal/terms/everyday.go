package terms

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// commonTerms holds the terms of words so common in talk that sharing one shows nothing.
var commonTerms = func() map[string]bool {
	all := map[string]bool{}
	for _, term := range Of(everydayEnglish + everydayChinese) {
		all[term] = true
	}
	return all
}()

const everydayEnglish = `user assistant companion people person friend family someone something anything nothing everything thing way
	time day week month year hour minute moment today tomorrow yesterday tonight morning afternoon evening night weekend daily
	monday tuesday wednesday thursday friday saturday sunday now soon later early late recently currently always never often
	sometimes usually still already again ago last next first second one two three four five six ten few many much more most less
	little lot bit enough every new old good better best bad worse great nice fine well okay big small long short high low hard easy
	right wrong real really sure maybe probably actually pretty quite even also together alone back away around since without
	go come get take make give keep let put find look see watch hear listen say tell talk ask call mean know think feel want need
	like love hope wish try start begin stop end finish help use work live stay leave move wait happen seem sound remember forget
	mention plan decide change turn show bring meet eat drink sleep rest walk play read write buy care worry enjoy miss spend
	home house place life part kind idea problem question reason food dinner lunch breakfast water name happy glad sorry thank
	please tired busy ready different important able yes no hi hello `

const everydayChinese = `用户 助手 自己 别人 大家 朋友 家人 对方 东西 事情 时候 时间 地方 问题 情况 办法 原因 样子 名字 生活 工作 上班 下班
	今天 明天 昨天 今晚 早上 上午 中午 下午 晚上 周末 每天 每周 每月 今年 去年 明年 上周 下周 个月 一天 两天 几天 小时 分钟 现在 最近 以前 之前
	以后 之后 后来 目前 当时 刚才 正在 已经 曾经 一直 经常 总是 有时 偶尔 马上 终于 开始 结束 继续 一起 一下 一点 有点 一些 一个 一次 一样 一定
	两个 三个 几个 第一 第二 很多 不少 所有 其他 非常 特别 比较 真的 确实 其实 可能 应该 可以 不能 不会 不要 不用 不想 没有 还是 或者 因为 所以
	但是 不过 如果 而且 然后 虽然 为了 关于 什么 怎么 这样 那样 这么 那么 知道 觉得 感觉 感到 认为 希望 想要 需要 喜欢 打算 准备 决定 计划 记得
	忘记 告诉 提到 提起 表示 发现 看到 听到 看看 听说 出现 发生 进行 成为 帮忙 注意 担心 放心 开心 高兴 辛苦 休息 睡觉 吃饭 喝水 出去 出门
	回来 回去 回家 过去 起来 出来 下来 家里 身边 心里 晚饭 午饭 早饭 重要 容易 不错 不好 好好 早点 慢慢 主动 要求 同意 谢谢
	公司 同事 学校 老师 手机 电话 消息 微信 电脑 电影 电视 游戏 音乐 外卖 早餐 午餐 晚餐 天气 衣服 房间 楼下 附近 路上 小时候 从小 小事 大事
	研究 学习 练习 考虑 选择 安排 联系 聊天 说话 回答 解释 收到 参加 完成 坚持 习惯 变化 影响 机会 结果 关系 紧张 着急 舒服 轻松 麻烦 简单 `

// Telling reports whether one term alone is likely to give a private matter away: it is a long word, as the
// names of illnesses and medicines are, or has a character of illness, debt or affairs.
func Telling(term string) bool {
	return term[0] < utf8.RuneSelf && len(term) >= 7 || strings.ContainsAny(term, "炎癌症瘤病郁孕药敏残毒债赌轨婚狱")
}

// Distinctive returns the terms of text that could give its subject away: its words and pairs of characters,
// without the everyday ones and without small numbers.
func Distinctive(text string) (found []string) {
	text = Fold(text)
	var common []int // the offsets of the everyday pairs
	var offsets []int
	Scan(text, func(term string, kind Kind, at int) {
		if kind == Word {
			term = Stem(term)
		}
		switch {
		case kind == Char, term == "", len(term) < 3 && strings.Trim(term, "0123456789") == "":
		case commonTerms[term]:
			if kind != Word {
				common = append(common, at)
			}
		case kind != Edge:
			found, offsets = append(found, term), append(offsets, at)
		}
	})
	// A pair that takes a character from an everyday word straddles two words.
	const width = len("字")
	kept := found[:0]
	for i, term := range found {
		_, before := slices.BinarySearch(common, offsets[i]-width)
		_, after := slices.BinarySearch(common, offsets[i]+width)
		if !before && !after {
			kept = append(kept, term)
		}
	}
	return kept
}
