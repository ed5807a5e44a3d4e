"""The built-in patterns, by class: a name, a description, RLE, and a rule if it is not Life.

The cells and the discoverers are as recorded in Stephen Silver's Life Lexicon.
"""

# ruff: noqa: E501

CLASSICS = """
[still life]
block | The commonest still life. | 2o$2o!
beehive | A still life of six cells. | b2o$o2bo$b2o!
eater | A still life that swallows gliders. | 2o$obo$2bo$2b2o!
loaf | Seven cells, and the third commonest still life. | b2o$o2bo$bobo$2bo!
boat | A still life of five cells. | 2o$obo$bo!
ship | A boat with a sixth cell. | 2o$obo$b2o!
tub | Four cells around an empty one. | bo$obo$bo!
pond | A ring of eight cells. | b2o$o2bo$o2bo$b2o!
barge | A tub, one step longer. | bo$obo$bobo$2bo!
long-boat | A boat, one step longer. | bo$obo$bobo$2b2o!
snake | Six cells in two rows. | 2obo$ob2o!
aircraft-carrier | Two islands of three cells. | 2o$o2bo$2b2o!
mango | A beehive, one step longer. | b2o$o2bo$bo2bo$2b2o!
integral-sign | Nine cells along a diagonal. | 3b2o$2bobo$2bo$obo$2o!
hat | Nine cells with a brim. | 2bo$bobo$bobo$2ob2o!
canoe | Eight cells, hooked at both ends. | 3b2o$4bo$3bo$obo$2o!
paperclip | Fourteen cells, and common for that size. | 2b2o$bo2bo$bob2o$2obo$o2bo$b2o!
spiral | Twenty cells with fourfold rotation. | 2o4bo$bo2b3o$bobo$2bobo$3bobo$3o2bo$o4b2o!
eater-2 | Buckingham's eater, which takes gliders on four lanes. | 2obo$2ob3o$6bo$2ob3o$bobo$bobo$2bo!
honey-farm | Four beehives that often arise together. | 6bo$5bobo$5bobo$6bo2$b2o7b2o$o2bo5bo2bo$b2o7b2o2$6bo$5bobo$5bobo$6bo!
bakery | Four loaves that often arise together. | 4b2o$3bo2bo$3bobo$b2obo3bo$o2bo3bobo$obo3bo2bo$bo3bob2o$4bobo$3bo2bo$4b2o!

[oscillator]
blinker | The smallest oscillator, of period 2. | 3o!
toad | An oscillator of period 2. | b3o$3o!
beacon | Two blocks that blink with period 2. | 2o$2o$2b2o$2b2o!
clock | An oscillator of period 2, by Norton. | 2bo$obo$bobo$bo!
traffic-light | An oscillator of period 2. | 2b3o2$o5bo$o5bo$o5bo2$2b3o!
bipole | An oscillator of period 2. | 2o$obo2$2bobo$3b2o!
phoenix | An oscillator of period 2. | 4bo$2bobo$6bo$2o$6b2o$bo$3bobo$3bo!
spark-coil | An oscillator of period 2. | 2o4b2o$obo2bobo$2bo2bo$obo2bobo$2o4b2o!
pulsar | A large, symmetric oscillator of period 3. | 2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!
jam | An oscillator of period 3, by Flammenkamp. | 3b2o$2bo2bo$o2bobo$o3bo$o$3bo$b2o!
caterer | An oscillator of period 3, by Hickerson. | 2bo$o3b4o$o3bo$o$3bo$b2o!
cross | An oscillator of period 3, by Wainwright. | 2b4o$2bo2bo$3o2b3o$o6bo$o6bo$3o2b3o$2bo2bo$2b4o!
mold | An oscillator of period 4, by Flammenkamp. | 3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!
mazing | An oscillator of period 4, by Buckingham. | 3b2o$bobo$o5bo$bo3b2o2$3bobo$4bo!
pinwheel | An oscillator of period 4, by Norton. | 6b2o$6b2o2$4b4o$2obo4bo$2obo2bobo$3bo3b2ob2o$3bobo2bob2o$4b4o2$4b2o$4b2o!
monogram | An oscillator of period 4, by Hickerson. | 2o3b2o$bobobo$b2ob2o$bobobo$2o3b2o!
octagon-2 | An oscillator of period 5, by Goodman and Taber. | 3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o!
fumarole | An oscillator of period 5, by Hickerson. | 3b2o$bo4bo$bo4bo$bo4bo$2bo2bo$obo2bobo$2o4b2o!
unix | An oscillator of period 6, by Buckingham. | b2o$b2o2$bo$obo$o2bo2b2o$4bob2o$2b2o!
a-for-all | An oscillator of period 6, by Hickerson. | 4b2o$3bo2bo$3b4o$bobo2bobo$o8bo$o8bo$bobo2bobo$3b4o$3bo2bo$4b2o!
burloaferimeter | An oscillator of period 7, by Buckingham. | 4b2o$5bo$4bo$3bob3o$3bobo2bo$2obo3bobo$2obo4bo$4b4o2$4b2o$4b2o!
koks-galaxy | An oscillator of period 8, by Kok. | 6ob2o$6ob2o$7b2o$2o5b2o$2o5b2o$2o5b2o$2o$2ob6o$2ob6o!
figure-eight | An oscillator of period 8, by Norton. | 3o$3o$3o$3b3o$3b3o$3b3o!
blocker | An oscillator of period 8, by Wainwright. | 6bobo$5bo$2o2bo4bo$2obo2bob2o$4b2o!
worker-bee | An oscillator of period 9, by Buckingham. | 2o12b2o$bo12bo$bobo8bobo$2b2o8b2o2$5b6o2$2b2o8b2o$bobo8bobo$bo12bo$2o12b2o!
snacker | An oscillator of period 9, by Niemiec. | 2o16b2o$bo16bo$bobo12bobo$2b2o12b2o$7bo4bo$5b2ob4ob2o$7bo4bo$2b2o12b2o$bobo12bobo$bo16bo$2o16b2o!
dinner-table | An oscillator of period 12, by Wainwright. | bo$b3o7b2o$4bo6bo$3b2o4bobo$9b2o2$5b3o$5b3o$2b2o$bobo4b2o$bo6bo$2o7b3o$11bo!
tumbler | An oscillator of period 14, by Collins. | bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o!
pentadecathlon | An oscillator of period 15. | 2bo4bo$2ob4ob2o$2bo4bo!
achims-p16 | An oscillator of period 16, by Flammenkamp. | 7b2o$7bobo$2bo4bob2o$b2o5bo$o2bo$3o2$10b3o$9bo2bo$4bo5b2o$2b2obo4bo$3bobo$4b2o!
richs-p16 | An oscillator of period 16, by Holmes. | 4bo3bo$2b2obobob2o$bo3bobo3bo$o3b2ob2o3bo$obo7bobo$bo9bo2$4b2ob2o$3bobobobo$4bo3bo!
queen-bee-shuttle | An oscillator of period 30, by Gosper. | 9bo$7bobo$6bobo$2o3bo2bo$2o4bobo$7bobo8b2o$9bo8bobo$20bo$20b2o!
eureka | An oscillator of period 30, by Buckingham. | bo14bo$obo4bo7bobo$bo3b2ob2o6bo$7bo4$7bo$bo3b2ob2o6bo$obo4bo7bobo$bo14bo!
twin-bees-shuttle | An oscillator of period 46, by Gosper. | b2o$b2o2$15bo$2o13b2o8b2o$2o14b2o7b2o$11b2o2b2o4$11b2o2b2o$2o14b2o$2o13b2o$15bo2$b2o$b2o!
centinal | An oscillator of period 100, by Gosper. | 2o48b2o$bo48bo$bobo21b2o21bobo$2b2o8bo12b2o12b2o7b2o$11b2o26bobo$10b2o29bo$11b2o2b2o22b3o4$11b2o2b2o22b3o$10b2o29bo$11b2o26bobo$2b2o8bo12b2o12b2o7b2o$bobo21b2o21bobo$bo48bo$2o48b2o!
gabriels-p138 | An oscillator of period 138, by Nivasch. | 7b3o$6bo2bo$7bo3bo$2bo5b3o$3bo5bo$2ob2o$o2bo9bo$obo9bobo$bo9bo2bo$10b2ob2o$5bo5bo$4b3o5bo$3bo3bo$5bo2bo$5b3o!
achims-p144 | An oscillator of period 144, by Flammenkamp. | 2o24b2o$2o24b2o$18b2o$17bo2bo$18b2o$14bo$13bobo$12bo3bo$12bo2bo2$12bo2bo$11bo3bo$12bobo$13bo$8b2o$7bo2bo$8b2o$2o24b2o$2o24b2o!

[spaceship]
glider | The smallest spaceship: diagonal, at c/4. | bo$2bo$3o!
lwss | The lightweight spaceship, at c/2. | bo2bo$o$o3bo$4o!
mwss | The middleweight spaceship, at c/2. | 3bo$bo3bo$o$o4bo$5o!
hwss | The heavyweight spaceship, at c/2. | 3b2o$bo4bo$o$o5bo$6o!
sidecar | A spaceship at c/2, by Holzwart. | bo$o5bo$o5bo$5obo2$4b2o$2bo4bo$bo$bo5bo$b6o!
x66 | A spaceship at c/2, by Holzwart. | 2bo$2o$o2b3o2bo$o4b3o$b3o2b2o2$b3o2b2o$o4b3o$o2b3o2bo$2o$2bo!
schick-engine | A spaceship at c/2, by Schick. | 4o$o3bo9bo$o11b2o$bo2bo2b2o5b3o$6b3o6b3o$bo2bo2b2o5b3o$o11b2o$o3bo9bo$4o!
coe-ship | A spaceship at c/2, by Coe. | 4b6o$2b2o5bo$2obo5bo$4bo3bo$6bo$6b2o$5b4o$5b2ob2o$7b2o!
ecologist | A spaceship at c/2. | 4o5b2o$o3bo3b2ob2o$o8b4o$bo2bo5b2o2$5bo9b2o$3b3o8b5o$2bo3bo5bo4b2o$2bo4b5o5b2o$2b2obob4o4b2o$4bo3b2ob3o$5bobo3$4o$o3bo$o$bo2bo!
dart | A spaceship at c/3, by Bell. | 7bo$6bobo$5bo3bo$6b3o2$4b2o3b2o$2bo3bobo3bo$b2o3bobo3b2o$o5bobo5bo$bob2obobob2obo!
turtle | A spaceship at c/3, by Hickerson. | b3o7bo$b2o2bob2ob2o$3b3o4bo$bo2bobo3bo$o4bo4bo$o4bo4bo$bo2bobo3bo$3b3o4bo$b2o2bob2ob2o$b3o7bo!
brain | A spaceship at c/3, by Bell. | b3o9b3o$obob2o5b2obobo$obobo7bobobo$bob2ob2ob2ob2obo$5bobobobo$3bobobobobobo$2b2obobobobob2o$2b3o2bobo2b3o$2b2o2bo3bo2b2o$bo4b2ob2o4bo$bo13bo!
canada-goose | A spaceship at c/4 diagonally, by Summers. | 3o$o9b2o$bo6b3obo$3b2o2b2o$4bo$8bo$4b2o3bo$3bobob2o$3bobo2bob2o$2bo4b2o$2b2o$2b2o!
big-glider | A spaceship at c/4 diagonally, by Hickerson. | 3b3o$3bo2b3o$4bobo$2o7bo$obo4bo2bo$o8b2o$b2o$bo2bo5bob2o$bo9b2obo$3bobo6b2o2bo$4b2obo4b2o3bo$8bo7bo$7b4o3bobo$7bob2o3b4o$8bo3b2obo$13b2o$9bob3o$10bo2bo!
orion | A spaceship at c/4 diagonally, by Holzwart. | 3b2o$3bobo$3bo$2obo$o4bo$ob2o6b3o$5b3o4b2o$6b3obobo$13bo$6bobo$5b2obo$6bo$4b2obo$7bo$5b2o!
swan | A spaceship at c/4 diagonally, by Coe. | bo10b2o$5o6b2o$o2b2o8bo7b2o$2b2obo5b2o6b3obo$11b2o3bob2o$5bobo6b2o$10b3obo4bo$7b3o3bo4bo$8bo7bo$8bo6bo2$11bo!
spider | A spaceship at c/5, by Bell. | 6bo3b3o5b3o3bo$3b2ob5ob2o3b2ob5ob2o$bob2obo5bobobobo5bob2obo$o3bobo3b5ob5o3bobo3bo$4b3o5b2o3b2o5b3o$bo2bob3o13b3obo2bo$3bo23bo!
snail | A spaceship at c/5, by Coe. | bo$bo$o$b3o17b3o3b3o$b2obo9bo3bobo6b3o$2bo11b2obo7bo4b4o$6bo6bo3bobo3b2obo5b2o$3bo2bob3o3b2o9bo8b2obo$3b2obo5bo5bo17bo$9bob7o2$9bob7o$3b2obo5bo5bo17bo$3bo2bob3o3b2o9bo8b2obo$6bo6bo3bobo3b2obo5b2o$2bo11b2obo7bo4b4o$b2obo9bo3bobo6b3o$b3o17b3o3b3o$o$bo$bo!
30p5h2v0 | A spaceship at 2c/5, by Tooke. | 4bo$3b3o$2b2ob2o2$bobobobo2bo$2o3bo3b3o$2o3bo6bo$10bobo$8bobo$9bo2bo$12bo!
dragon | A spaceship at c/6, by Tooke. | 13bo2b2o6bo2b3o$5bo3b4ob6o4bo2b3o$b5o4bo4bo4b3o$o6b2obo6b2ob3o2bob3o$b5ob3o8b4o3bob3o$5bo2bo14bo$8b2o10b2ob2o$8b2o10b2ob2o$5bo2bo14bo$b5ob3o8b4o3bob3o$o6b2obo6b2ob3o2bob3o$b5o4bo4bo4b3o$5bo3b4ob6o4bo2b3o$13bo2b2o6bo2b3o!
loafer | A spaceship at c/7, by Ball. | b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!
weekender | A spaceship at 2c/7, by Eppstein. | bo12bo$bo12bo$obo10bobo$bo12bo$bo12bo$2bo3b4o3bo$6b4o$2b4o4b4o2$4bo6bo$5b2o2b2o!
lobster | A spaceship at c/7 diagonally, by Merzenich. | 12b3o$12bo$13bo2b2o$16b2o$12b2o$13b2o$12bo2bo2$14bo2bo$14bo3bo$15b3obo$20bo$2o2bobo13bo$obob2o13bo$o4bo2b2o13b2o$6bo3bo6b2o2b2o2bo$2b2o6bo6bo2bo$2b2o4bobo4b2o$9bo5bo3bo3bo$10bo2bo4b2o$11b2o3bo5bobo$15bo8b2o$15bo4bo$14bo3bo$14bo5b2o$15bo5bo!
copperhead | A slow spaceship, at c/10. | b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!
fireship | A spaceship at c/10, by Ekström. | 4b2o$3b4o2$2b6o$3b4o2$2b2o2b2o$2obo2bob2o$3bo2bo3$4b2o$4b2o2$bobo2bobo$o2bo2bo2bo$o8bo$o8bo$2o6b2o$2b6o!
sir-robin | A spaceship at (2,1)c/6, by Goucher and Rokicki. | 4b2o$4bo2bo$4bo3bo$6b3o$2b2o6b4o$2bob2o4b4o$bo4bo6b3o$2b4o4b2o3bo$o9b2o$bo3bo$6b3o2b2o2bo$2b2o7bo4bo$13bob2o$10b2o6bo$11b2ob3obo$10b2o3bo2bo$10bobo2b2o$10bo2bobobo$10b3o6bo$11bobobo3bo$14b2obobo$11bo6b3o2$11bo9bo$11bo3bo6bo$12bo5b5o$12b3o$16b2o$13b3o2bo$11bob3obo$10bo3bo2bo$11bo4b2ob3o$13b4obo4b2o$13bob4o4b2o$19bo$20bo2b2o$20b2o$21b5o$25b2o$19b3o6bo$20bobo3bobo$19bo3bo3bo$19bo3b2o$18bo6bob3o$19b2o3bo3b2o$20b4o2bo2bo$22b2o3bo$21bo$21b2obo$20bo$19b5o$19bo4bo$18b3ob3o$18bob5o$18bo$20bo$16bo4b4o$20b4ob2o$17b3o4bo$24bobo$28bo$24bo2b2o$25b3o$22b2o$21b3o5bo$24b2o2bobo$21bo2b3obobo$22b2obo2bo$24bobo2b2o$26b2o$22b3o4bo$22b3o4bo$23b2o3b3o$24b2ob2o$25b2o$25bo2$24b2o$26bo!

[methuselah]
century | 6 cells that take 103 generations to settle. | 2b2o$3o$bo!
herschel | 7 cells that take 128 generations to settle. | o$obo$3o$2bo!
diehard | Seven cells that vanish after 130 generations. | 6bo$2o$bo3b3o!
b-heptomino | 7 cells that take 148 generations to settle. | ob2o$3o$bo!
pi-heptomino | 7 cells that take 173 generations to settle. | 3o$obo$obo!
thunderbird | 6 cells that take 243 generations to settle. | 3o2$bo$bo$bo!
r-pentomino | Five cells that take 1,103 generations to settle. | b2o$2o$bo!
multum-in-parvo | 7 cells that take 3,933 generations to settle, by Corderman. | 3b3o$2bo2bo$bo$o!
acorn | Seven cells that take 5,206 generations to settle. | bo$3bo$2o2b3o!
rabbits | Nine cells that take 17,331 generations to settle. | o3b3o$3o2bo$bo!
bunnies | 9 cells that take 17,332 generations to settle, by Wainwright and Trevorrow. | o5bo$2bo3bo$2bo2bobo$bobo!
blom | 13 cells that take 23,314 generations to settle, by Hickerson. | o10bo$b4o6bo$2b2o7bo$10bo$8bobo!
justyna | 20 cells that take 26,458 generations to settle, by Okrasinski. | 17bo$16bo2bo$17b3o$17bo2bo2$2o16bo$bo16bo$18bo8$19b3o$11b3o!
iwona | 19 cells that take 28,786 generations to settle, by Okrasinski. | 14b3o6$2bo$3b2o$3bo14bo$18bo$18bo$19bo$18b2o$7b2o$8bo5$2o$bo!
lidka | 15 cells that take 29,053 generations to settle, by Okrasinski. | 10b3o$10bo$10bo3bo$11bo2bo$12b3o2$bo$obo$bo!

[gun]
gosper-gun | The first gun found: a glider every 30 generations. | 24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!
new-gun | A glider gun of period 46, by Gosper. | 25b2o5b2o$25b2o5b2o12$27b2ob2o$26bo5bo2$25bo7bo$25bo2bobo2bo$25b3o3b3o5$17bo$2o15b2o$2o16b2o$13b2o2b2o4$13b2o2b2o$2o16b2o7b2o$2o15b2o8b2o$17bo!
ak94-gun | A glider gun of period 94, by Playle. | 7bo7bo7b2o$7b3o5b3o5b2o$10bo7bo$9b2o6b2o16b2o$30b2o2bo2bo$30bobo2b2o$33b2o$5bo28bo$5b3o26bob2o$8bo22b2obo2bo$7b2o22b2ob2o3$17bo$2b2ob2o9bobo10b2o$o2bob2o8bo3bo9bo$2obo11bo3bo10b3o$3bo11bo3bo12bo$3b2o11bobo$b2o2bobo9bo$o2bo2b2o$b2o16b2o$19bo$13b2o5b3o$13b2o7bo!
b-52-bomber | A glider gun of period 104, by Elkies. | b2o$b2o17bo$19bobo12bobo$20bo12bo$2o7b2o23bo2bo$2obo5b2o23bobobo$3bo23bo7bo2bo$3bo23b2o7b2o$o2bo17b2o5bo$b2o18bo$21b3o$36b2o$36b2o$b2o$o2bo$obobo16bobo4b2o5b2o$bo2bo17b2o4b2o5b2obo$5bo12bo3bo15bo$2bobo12bobo18bo$18bo16bo2bo$36b2o!
simkin-gun | A gun that fires a glider every 120 generations. | 2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!

[puffer]
blinker-puffer | A puffer of period 8, by Wainwright. | 3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!
pufferfish | A puffer of period 12, by Schank. | 3bo7bo$2b3o5b3o$b2o2bo3bo2b2o$3b3o3b3o2$4bo5bo$2bo2bo3bo2bo$o5bobo5bo$2o4bobo4b2o$6bobo$3bobo3bobo$4bo5bo!
space-rake | A puffer of period 20. | 11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$8b4o3b2ob2o$11bo4b2o4$18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o!
switch-engine | Ten cells that grow for ever, leaving a trail of blocks. | 6bo$4bob2o$4bobo$4bo$2bo$obo!

[unknown]
spacefiller | Fills the plane with stripes, so its population grows quadratically. | 18bo$17b3o$12b3o4b2o$11bo2b3o2bob2o$10bo3bobo2bobo$10bo4bobobobob2o$12bo4bobo3b2o$4o5bobo4bo3bob3o$o3b2obob3ob2o9b2o$o5b2o5bo$bo2b2obo2bo2bob2o$7bobobobobobo5b4o$bo2b2obo2bo2bo2b2obob2o3bo$o5b2o3bobobo3b2o5bo$o3b2obob2o2bo2bo2bob2o2bo$4o5bobobobobobo$10b2obo2bo2bob2o2bo$13bo5b2o5bo$b2o9b2ob3obob2o3bo$2b3obo3bo4bobo5b4o$2b2o3bobo4bo$2b2obobobobo4bo$5bobo2bobo3bo$4b2obo2b3o2bo$6b2o4b3o$7b3o$8bo!
replicator | Copies itself every 12 generations, in HighLife. | 2b3o$bo2bo$o3bo$o2bo$3o! | B36/S23
"""
