// The colour names of X11, as tracy::Color has them.
#ifndef JUDDER_COMPAT_TRACY_COLOR_HPP
#define JUDDER_COMPAT_TRACY_COLOR_HPP

// clang-format off
#define JUDDER_SHADES_(name, a, b, c, d) name##1 = (a), name##2 = (b), name##3 = (c), name##4 = (d),
#define JUDDER_GRAY_(percent, level) Gray##percent = (level) * 0x010101, Grey##percent = Gray##percent,

namespace tracy {
struct Color { enum ColorType {
    AliceBlue=0xf0f8ff, AntiqueWhite=0xfaebd7, Aqua=0x00ffff, Aquamarine=0x7fffd4, Azure=0xf0ffff,
    Beige=0xf5f5dc, Bisque=0xffe4c4, Black=0x000000, BlanchedAlmond=0xffebcd, Blue=0x0000ff,
    BlueViolet=0x8a2be2, Brown=0xa52a2a, Burlywood=0xdeb887, CadetBlue=0x5f9ea0,
    Chartreuse=0x7fff00, Chocolate=0xd2691e, Coral=0xff7f50, CornflowerBlue=0x6495ed,
    Cornsilk=0xfff8dc, Crimson=0xdc143c, Cyan=0x00ffff, DarkBlue=0x00008b, DarkCyan=0x008b8b,
    DarkGoldenrod=0xb8860b, DarkGray=0xa9a9a9, DarkGreen=0x006400, DarkGrey=0xa9a9a9,
    DarkKhaki=0xbdb76b, DarkMagenta=0x8b008b, DarkOliveGreen=0x556b2f, DarkOrange=0xff8c00,
    DarkOrchid=0x9932cc, DarkRed=0x8b0000, DarkSalmon=0xe9967a, DarkSeaGreen=0x8fbc8f,
    DarkSlateBlue=0x483d8b, DarkSlateGray=0x2f4f4f, DarkSlateGrey=0x2f4f4f, DarkTurquoise=0x00ced1,
    DarkViolet=0x9400d3, DeepPink=0xff1493, DeepSkyBlue=0x00bfff, DimGray=0x696969,
    DimGrey=0x696969, DodgerBlue=0x1e90ff, Firebrick=0xb22222, FloralWhite=0xfffaf0,
    ForestGreen=0x228b22, Fuchsia=0xff00ff, Gainsboro=0xdcdcdc, GhostWhite=0xf8f8ff, Gold=0xffd700,
    Goldenrod=0xdaa520, Gray=0xbebebe, Green=0x00ff00, GreenYellow=0xadff2f, Grey=0xbebebe,
    Honeydew=0xf0fff0, HotPink=0xff69b4, IndianRed=0xcd5c5c, Indigo=0x4b0082, Ivory=0xfffff0,
    Khaki=0xf0e68c, Lavender=0xe6e6fa, LavenderBlush=0xfff0f5, LawnGreen=0x7cfc00,
    LemonChiffon=0xfffacd, LightBlue=0xadd8e6, LightCoral=0xf08080, LightCyan=0xe0ffff,
    LightGoldenrod=0xeedd82, LightGoldenrodYellow=0xfafad2, LightGray=0xd3d3d3, LightGreen=0x90ee90,
    LightGrey=0xd3d3d3, LightPink=0xffb6c1, LightSalmon=0xffa07a, LightSeaGreen=0x20b2aa,
    LightSkyBlue=0x87cefa, LightSlateBlue=0x8470ff, LightSlateGray=0x778899,
    LightSlateGrey=0x778899, LightSteelBlue=0xb0c4de, LightYellow=0xffffe0, Lime=0x00ff00,
    LimeGreen=0x32cd32, Linen=0xfaf0e6, Magenta=0xff00ff, Maroon=0xb03060,
    MediumAquamarine=0x66cdaa, MediumBlue=0x0000cd, MediumOrchid=0xba55d3, MediumPurple=0x9370db,
    MediumSeaGreen=0x3cb371, MediumSlateBlue=0x7b68ee, MediumSpringGreen=0x00fa9a,
    MediumTurquoise=0x48d1cc, MediumVioletRed=0xc71585, MidnightBlue=0x191970, MintCream=0xf5fffa,
    MistyRose=0xffe4e1, Moccasin=0xffe4b5, NavajoWhite=0xffdead, Navy=0x000080, NavyBlue=0x000080,
    OldLace=0xfdf5e6, Olive=0x808000, OliveDrab=0x6b8e23, Orange=0xffa500, OrangeRed=0xff4500,
    Orchid=0xda70d6, PaleGoldenrod=0xeee8aa, PaleGreen=0x98fb98, PaleTurquoise=0xafeeee,
    PaleVioletRed=0xdb7093, PapayaWhip=0xffefd5, PeachPuff=0xffdab9, Peru=0xcd853f, Pink=0xffc0cb,
    Plum=0xdda0dd, PowderBlue=0xb0e0e6, Purple=0xa020f0, RebeccaPurple=0x663399, Red=0xff0000,
    RosyBrown=0xbc8f8f, RoyalBlue=0x4169e1, SaddleBrown=0x8b4513, Salmon=0xfa8072,
    SandyBrown=0xf4a460, SeaGreen=0x2e8b57, Seashell=0xfff5ee, Sienna=0xa0522d, Silver=0xc0c0c0,
    SkyBlue=0x87ceeb, SlateBlue=0x6a5acd, SlateGray=0x708090, SlateGrey=0x708090, Snow=0xfffafa,
    SpringGreen=0x00ff7f, SteelBlue=0x4682b4, Tan=0xd2b48c, Teal=0x008080, Thistle=0xd8bfd8,
    Tomato=0xff6347, Turquoise=0x40e0d0, Violet=0xee82ee, VioletRed=0xd02090, WebGray=0x808080,
    WebGreen=0x008000, WebGrey=0x808080, WebMaroon=0x800000, WebPurple=0x800080, Wheat=0xf5deb3,
    White=0xffffff, WhiteSmoke=0xf5f5f5, X11Gray=0xbebebe, X11Green=0x00ff00, X11Grey=0xbebebe,
    X11Maroon=0xb03060, X11Purple=0xa020f0, Yellow=0xffff00, YellowGreen=0x9acd32,

    JUDDER_SHADES_(AntiqueWhite,0xffefdb,0xeedfcc,0xcdc0b0,0x8b8378)
    JUDDER_SHADES_(Aquamarine,0x7fffd4,0x76eec6,0x66cdaa,0x458b74)
    JUDDER_SHADES_(Azure,0xf0ffff,0xe0eeee,0xc1cdcd,0x838b8b)
    JUDDER_SHADES_(Bisque,0xffe4c4,0xeed5b7,0xcdb79e,0x8b7d6b)
    JUDDER_SHADES_(Blue,0x0000ff,0x0000ee,0x0000cd,0x00008b)
    JUDDER_SHADES_(Brown,0xff4040,0xee3b3b,0xcd3333,0x8b2323)
    JUDDER_SHADES_(Burlywood,0xffd39b,0xeec591,0xcdaa7d,0x8b7355)
    JUDDER_SHADES_(CadetBlue,0x98f5ff,0x8ee5ee,0x7ac5cd,0x53868b)
    JUDDER_SHADES_(Chartreuse,0x7fff00,0x76ee00,0x66cd00,0x458b00)
    JUDDER_SHADES_(Chocolate,0xff7f24,0xee7621,0xcd661d,0x8b4513)
    JUDDER_SHADES_(Coral,0xff7256,0xee6a50,0xcd5b45,0x8b3e2f)
    JUDDER_SHADES_(Cornsilk,0xfff8dc,0xeee8cd,0xcdc8b1,0x8b8878)
    JUDDER_SHADES_(Cyan,0x00ffff,0x00eeee,0x00cdcd,0x008b8b)
    JUDDER_SHADES_(DarkGoldenrod,0xffb90f,0xeead0e,0xcd950c,0x8b6508)
    JUDDER_SHADES_(DarkOliveGreen,0xcaff70,0xbcee68,0xa2cd5a,0x6e8b3d)
    JUDDER_SHADES_(DarkOrange,0xff7f00,0xee7600,0xcd6600,0x8b4500)
    JUDDER_SHADES_(DarkOrchid,0xbf3eff,0xb23aee,0x9a32cd,0x68228b)
    JUDDER_SHADES_(DarkSeaGreen,0xc1ffc1,0xb4eeb4,0x9bcd9b,0x698b69)
    JUDDER_SHADES_(DarkSlateGray,0x97ffff,0x8deeee,0x79cdcd,0x528b8b)
    JUDDER_SHADES_(DeepPink,0xff1493,0xee1289,0xcd1076,0x8b0a50)
    JUDDER_SHADES_(DeepSkyBlue,0x00bfff,0x00b2ee,0x009acd,0x00688b)
    JUDDER_SHADES_(DodgerBlue,0x1e90ff,0x1c86ee,0x1874cd,0x104e8b)
    JUDDER_SHADES_(Firebrick,0xff3030,0xee2c2c,0xcd2626,0x8b1a1a)
    JUDDER_SHADES_(Gold,0xffd700,0xeec900,0xcdad00,0x8b7500)
    JUDDER_SHADES_(Goldenrod,0xffc125,0xeeb422,0xcd9b1d,0x8b6914)
    JUDDER_SHADES_(Green,0x00ff00,0x00ee00,0x00cd00,0x008b00)
    JUDDER_SHADES_(Honeydew,0xf0fff0,0xe0eee0,0xc1cdc1,0x838b83)
    JUDDER_SHADES_(HotPink,0xff6eb4,0xee6aa7,0xcd6090,0x8b3a62)
    JUDDER_SHADES_(IndianRed,0xff6a6a,0xee6363,0xcd5555,0x8b3a3a)
    JUDDER_SHADES_(Ivory,0xfffff0,0xeeeee0,0xcdcdc1,0x8b8b83)
    JUDDER_SHADES_(Khaki,0xfff68f,0xeee685,0xcdc673,0x8b864e)
    JUDDER_SHADES_(LavenderBlush,0xfff0f5,0xeee0e5,0xcdc1c5,0x8b8386)
    JUDDER_SHADES_(LemonChiffon,0xfffacd,0xeee9bf,0xcdc9a5,0x8b8970)
    JUDDER_SHADES_(LightBlue,0xbfefff,0xb2dfee,0x9ac0cd,0x68838b)
    JUDDER_SHADES_(LightCyan,0xe0ffff,0xd1eeee,0xb4cdcd,0x7a8b8b)
    JUDDER_SHADES_(LightGoldenrod,0xffec8b,0xeedc82,0xcdbe70,0x8b814c)
    JUDDER_SHADES_(LightPink,0xffaeb9,0xeea2ad,0xcd8c95,0x8b5f65)
    JUDDER_SHADES_(LightSalmon,0xffa07a,0xee9572,0xcd8162,0x8b5742)
    JUDDER_SHADES_(LightSkyBlue,0xb0e2ff,0xa4d3ee,0x8db6cd,0x607b8b)
    JUDDER_SHADES_(LightSteelBlue,0xcae1ff,0xbcd2ee,0xa2b5cd,0x6e7b8b)
    JUDDER_SHADES_(LightYellow,0xffffe0,0xeeeed1,0xcdcdb4,0x8b8b7a)
    JUDDER_SHADES_(Magenta,0xff00ff,0xee00ee,0xcd00cd,0x8b008b)
    JUDDER_SHADES_(Maroon,0xff34b3,0xee30a7,0xcd2990,0x8b1c62)
    JUDDER_SHADES_(MediumOrchid,0xe066ff,0xd15fee,0xb452cd,0x7a378b)
    JUDDER_SHADES_(MediumPurple,0xab82ff,0x9f79ee,0x8968cd,0x5d478b)
    JUDDER_SHADES_(MistyRose,0xffe4e1,0xeed5d2,0xcdb7b5,0x8b7d7b)
    JUDDER_SHADES_(NavajoWhite,0xffdead,0xeecfa1,0xcdb38b,0x8b795e)
    JUDDER_SHADES_(OliveDrab,0xc0ff3e,0xb3ee3a,0x9acd32,0x698b22)
    JUDDER_SHADES_(Orange,0xffa500,0xee9a00,0xcd8500,0x8b5a00)
    JUDDER_SHADES_(OrangeRed,0xff4500,0xee4000,0xcd3700,0x8b2500)
    JUDDER_SHADES_(Orchid,0xff83fa,0xee7ae9,0xcd69c9,0x8b4789)
    JUDDER_SHADES_(PaleGreen,0x9aff9a,0x90ee90,0x7ccd7c,0x548b54)
    JUDDER_SHADES_(PaleTurquoise,0xbbffff,0xaeeeee,0x96cdcd,0x668b8b)
    JUDDER_SHADES_(PaleVioletRed,0xff82ab,0xee799f,0xcd6889,0x8b475d)
    JUDDER_SHADES_(PeachPuff,0xffdab9,0xeecbad,0xcdaf95,0x8b7765)
    JUDDER_SHADES_(Pink,0xffb5c5,0xeea9b8,0xcd919e,0x8b636c)
    JUDDER_SHADES_(Plum,0xffbbff,0xeeaeee,0xcd96cd,0x8b668b)
    JUDDER_SHADES_(Purple,0x9b30ff,0x912cee,0x7d26cd,0x551a8b)
    JUDDER_SHADES_(Red,0xff0000,0xee0000,0xcd0000,0x8b0000)
    JUDDER_SHADES_(RosyBrown,0xffc1c1,0xeeb4b4,0xcd9b9b,0x8b6969)
    JUDDER_SHADES_(RoyalBlue,0x4876ff,0x436eee,0x3a5fcd,0x27408b)
    JUDDER_SHADES_(Salmon,0xff8c69,0xee8262,0xcd7054,0x8b4c39)
    JUDDER_SHADES_(SeaGreen,0x54ff9f,0x4eee94,0x43cd80,0x2e8b57)
    JUDDER_SHADES_(Seashell,0xfff5ee,0xeee5de,0xcdc5bf,0x8b8682)
    JUDDER_SHADES_(Sienna,0xff8247,0xee7942,0xcd6839,0x8b4726)
    JUDDER_SHADES_(SkyBlue,0x87ceff,0x7ec0ee,0x6ca6cd,0x4a708b)
    JUDDER_SHADES_(SlateBlue,0x836fff,0x7a67ee,0x6959cd,0x473c8b)
    JUDDER_SHADES_(SlateGray,0xc6e2ff,0xb9d3ee,0x9fb6cd,0x6c7b8b)
    JUDDER_SHADES_(Snow,0xfffafa,0xeee9e9,0xcdc9c9,0x8b8989)
    JUDDER_SHADES_(SpringGreen,0x00ff7f,0x00ee76,0x00cd66,0x008b45)
    JUDDER_SHADES_(SteelBlue,0x63b8ff,0x5cacee,0x4f94cd,0x36648b)
    JUDDER_SHADES_(Tan,0xffa54f,0xee9a49,0xcd853f,0x8b5a2b)
    JUDDER_SHADES_(Thistle,0xffe1ff,0xeed2ee,0xcdb5cd,0x8b7b8b)
    JUDDER_SHADES_(Tomato,0xff6347,0xee5c42,0xcd4f39,0x8b3626)
    JUDDER_SHADES_(Turquoise,0x00f5ff,0x00e5ee,0x00c5cd,0x00868b)
    JUDDER_SHADES_(VioletRed,0xff3e96,0xee3a8c,0xcd3278,0x8b2252)
    JUDDER_SHADES_(Wheat,0xffe7ba,0xeed8ae,0xcdba96,0x8b7e66)
    JUDDER_SHADES_(Yellow,0xffff00,0xeeee00,0xcdcd00,0x8b8b00)

    JUDDER_GRAY_(0,0) JUDDER_GRAY_(1,3) JUDDER_GRAY_(2,5) JUDDER_GRAY_(3,8) JUDDER_GRAY_(4,10)
    JUDDER_GRAY_(5,13) JUDDER_GRAY_(6,15) JUDDER_GRAY_(7,18) JUDDER_GRAY_(8,20) JUDDER_GRAY_(9,23)
    JUDDER_GRAY_(10,26) JUDDER_GRAY_(11,28) JUDDER_GRAY_(12,31) JUDDER_GRAY_(13,33)
    JUDDER_GRAY_(14,36) JUDDER_GRAY_(15,38) JUDDER_GRAY_(16,41) JUDDER_GRAY_(17,43)
    JUDDER_GRAY_(18,46) JUDDER_GRAY_(19,48) JUDDER_GRAY_(20,51) JUDDER_GRAY_(21,54)
    JUDDER_GRAY_(22,56) JUDDER_GRAY_(23,59) JUDDER_GRAY_(24,61) JUDDER_GRAY_(25,64)
    JUDDER_GRAY_(26,66) JUDDER_GRAY_(27,69) JUDDER_GRAY_(28,71) JUDDER_GRAY_(29,74)
    JUDDER_GRAY_(30,77) JUDDER_GRAY_(31,79) JUDDER_GRAY_(32,82) JUDDER_GRAY_(33,84)
    JUDDER_GRAY_(34,87) JUDDER_GRAY_(35,89) JUDDER_GRAY_(36,92) JUDDER_GRAY_(37,94)
    JUDDER_GRAY_(38,97) JUDDER_GRAY_(39,99) JUDDER_GRAY_(40,102) JUDDER_GRAY_(41,105)
    JUDDER_GRAY_(42,107) JUDDER_GRAY_(43,110) JUDDER_GRAY_(44,112) JUDDER_GRAY_(45,115)
    JUDDER_GRAY_(46,117) JUDDER_GRAY_(47,120) JUDDER_GRAY_(48,122) JUDDER_GRAY_(49,125)
    JUDDER_GRAY_(50,127) JUDDER_GRAY_(51,130) JUDDER_GRAY_(52,133) JUDDER_GRAY_(53,135)
    JUDDER_GRAY_(54,138) JUDDER_GRAY_(55,140) JUDDER_GRAY_(56,143) JUDDER_GRAY_(57,145)
    JUDDER_GRAY_(58,148) JUDDER_GRAY_(59,150) JUDDER_GRAY_(60,153) JUDDER_GRAY_(61,156)
    JUDDER_GRAY_(62,158) JUDDER_GRAY_(63,161) JUDDER_GRAY_(64,163) JUDDER_GRAY_(65,166)
    JUDDER_GRAY_(66,168) JUDDER_GRAY_(67,171) JUDDER_GRAY_(68,173) JUDDER_GRAY_(69,176)
    JUDDER_GRAY_(70,179) JUDDER_GRAY_(71,181) JUDDER_GRAY_(72,184) JUDDER_GRAY_(73,186)
    JUDDER_GRAY_(74,189) JUDDER_GRAY_(75,191) JUDDER_GRAY_(76,194) JUDDER_GRAY_(77,196)
    JUDDER_GRAY_(78,199) JUDDER_GRAY_(79,201) JUDDER_GRAY_(80,204) JUDDER_GRAY_(81,207)
    JUDDER_GRAY_(82,209) JUDDER_GRAY_(83,212) JUDDER_GRAY_(84,214) JUDDER_GRAY_(85,217)
    JUDDER_GRAY_(86,219) JUDDER_GRAY_(87,222) JUDDER_GRAY_(88,224) JUDDER_GRAY_(89,227)
    JUDDER_GRAY_(90,229) JUDDER_GRAY_(91,232) JUDDER_GRAY_(92,235) JUDDER_GRAY_(93,237)
    JUDDER_GRAY_(94,240) JUDDER_GRAY_(95,242) JUDDER_GRAY_(96,245) JUDDER_GRAY_(97,247)
    JUDDER_GRAY_(98,250) JUDDER_GRAY_(99,252) JUDDER_GRAY_(100,255)
}; };
} // namespace tracy
// clang-format on

#endif
