"""The usual split of GTZAN, which leaves out its repeated and damaged clips, and keeps an artist in one part."""

# A letter for each of a genre's hundred clips. A space is in no part.
_USAGES = {".": "train", "v": "valid", "t": "test"}
_CLIPS = {
    "blues": "vvvvvvvvvvvvttttttttttttttttt.....................vvvvvvvvvvvtttttttttttt.........................tt",
    "classical": "vvvvvvvvvvvttttttttttttttttttt....tttttttt ......t..................vvvvvvvvvttt....................",
    "country": "vvvvvvvv vvvvvvvvvv........v..tttttttttttvvttvtttvtt tttttttttttt...................................",
    "disco": "vtvvv.vvvvvvvvv......t................ .......v.v.  v.. ..t. .tttttvvt. v..vttttttttttttt.vttttvtt t",
    "hiphop": "t ........................tt..t........ t..ttt     tttt.......tttttttttttttt ....vvvvvvvvvvvvvvvvvvt",
    "jazz": "..vvvvvvvvv..............vvvvvvvv        .     ..........................ttttttttttttttttttttttttttt",
    "metal": "vv.. .vvvvvvttttvvvvv.tt.ttttttttt .vvtt      ............ ........tv.t..tttvvt..vvt.t.tt...........",
    "pop": "tt........v..tt .....  ....... ...... .....t. .  ..  v v  vvvvvtttt  ttttttttttt.vtvvvv ttttttttt...",
    "reggae": "... . .  . .. ................... ttttttt ....ttt...tt.......vv.ttttt.vtv v vvvt  tttv tttt vvvvvvvv",
    "rock": "..........tttttt...........tttttttttttvttttttttttvvvvvvvv..............vvvvvvvvvvvvvvvttttt.........",
}

#: For each genre, the part that holds each clip.
PARTS = {
    genre: {f"{genre}.{number:05}": _USAGES.get(letter) for number, letter in enumerate(letters)}
    for genre, letters in _CLIPS.items()
}
