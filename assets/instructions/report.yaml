# Model-written and model-labelled wordings, written apart from the reader's training text. For reporting only.
format: 1
scenes:
  # A kitchen
  - compartments: {bowl: [0.2, 0.2, 0.07], tray: [0.28, 0.2, 0.02], bin: [0.16, 0.16, 0.15], drawer: [0.22, 0.2, 0.12]}
    several: true
    states: [drawer closed]
    at: {bowl: [0.58, 0.32], tray: [0.58, -0.32], bin: [0.28, 0.45], drawer: [0.28, -0.45], apple: [0.4, 0.12], banana: [0.42, -0.08], carrot: [0.72, 0.0], egg: [0.24, 0.0], mug: [0.58, 0.16], mug 2: [0.58, -0.16], soda can: [0.33, -0.22], sponge: [0.28, 0.31], spoon: [0.58, 0.32]}
    objects:
      - {name: apple, colour: red, shape: cylinder, size: [0.06, 0.06, 0.06]}
      - {name: banana, colour: yellow, shape: box, size: [0.03, 0.13, 0.03]}
      - {name: carrot, colour: orange, shape: box, size: [0.025, 0.12, 0.025]}
      - {name: egg, colour: white, shape: cylinder, size: [0.04, 0.04, 0.05]}
      - {name: mug, colour: blue, shape: cylinder, size: [0.07, 0.07, 0.08]}
      - {name: mug 2, colour: black, shape: cylinder, size: [0.07, 0.07, 0.08]}
      - {name: soda can, colour: green, shape: cylinder, size: [0.06, 0.06, 0.11]}
      - {name: sponge, colour: pink, shape: box, size: [0.08, 0.05, 0.03]}
      - {name: spoon, colour: grey, shape: box, size: [0.02, 0.1, 0.02], place: bowl}
    wordings:
      - {kind: plain, say: "Could you pop the apple in the bowl for me?", goal: [apple in bowl]}
      - {kind: plain, say: "carrot on tray", goal: [carrot in tray]}
      - {kind: plain, say: "That sponge has had it, into the bin with it.", goal: [sponge in bin]}
      - {kind: plain, say: "Move the spoon from the bowl to the drawer.", goal: [spoon in drawer]}
      - {kind: plain, say: "banana: bowl. soda can: tray.", goal: [banana in bowl, soda can in tray]}
      - {kind: plain, say: "morning! i'd like the blue mug on the tray please", goal: [mug in tray]}
      - {kind: plain, say: "The carrot and the apple both belong in the bowl.", goal: [carrot in bowl, apple in bowl]}
      - {kind: plain, say: "get the banana put away somewhere", goal: [banana in cupboard]}
      - {kind: relation, say: "Set the apple down right beside the carrot.", goal: [apple next to carrot]}
      - {kind: relation, say: "pull the drawer open would you", goal: [drawer open]}
      - {kind: relation, say: "Slide the soda can over so it's next to the banana, no lifting.", goal: [soda can next to banana by pushing]}
      - {kind: relation, say: "I want the spoon lying to the right of the carrot.", goal: [spoon right of carrot]}
      - {kind: meaning, say: "All fruit goes into the bowl.", goal: [apple in bowl, banana in bowl]}
      - {kind: meaning, say: "stick the veg on the tray", goal: [carrot in tray]}
      - {kind: meaning, say: "Throw the fizzy drink in the trash.", goal: [soda can in bin]}
      - {kind: meaning, say: "The cutlery lives in the drawer, can you put it back there?", goal: [spoon in drawer]}
      - {kind: meaning, say: "both coffee cups onto the tray", goal: [mug in tray, mug 2 in tray]}
      - {kind: choice, say: "Put a mug on the tray, I don't mind which.", goal: [mug in tray], also: [[mug 2 in tray]]}
      - {kind: choice, say: "one piece of fruit in the bowl pls", goal: [apple in bowl], also: [[banana in bowl]]}
      - {kind: choice, say: "The carrot can go in either the bowl or the tray, your call.", goal: [carrot in bowl], also: [[carrot in tray]]}
      - {kind: description, say: "Take the mug that's beside the bowl and put it in the drawer.", goal: [mug in drawer]}
      - {kind: description, say: "whatever's in the bowl, move it to the tray", goal: [spoon in tray]}
      - {kind: description, say: "The mug on your right goes in the bowl.", goal: [mug 2 in bowl]}
      - {kind: description, say: "See the thing lying next to the bin? Put it on the tray.", goal: [sponge in tray]}
      - {kind: negation, say: "The apple goes on the tray, not the banana.", goal: [apple in tray]}
      - {kind: negation, say: "Put the carrot away, anywhere but the bin.", goal: [carrot in cupboard, carrot not in bin]}
      - {kind: negation, say: "I don't want the spoon in the bowl.", goal: [spoon not in bowl], also: [[spoon on table]]}
      - {kind: negation, say: "the mug that isn't blue, on the tray", goal: [mug 2 in tray]}
      - {kind: condition, say: "If there's a spoon in the bowl, put the apple on the tray.", goal: [apple in tray]}
      - {kind: condition, say: "Should you spot a lemon anywhere, move the carrot to the bowl.", goal: []}
      - {kind: condition, say: "Put the banana in the bowl unless the drawer's open.", goal: [banana in bowl]}
      - {kind: order, say: "First the apple into the bowl, then the banana.", goal: [apple in bowl, banana in bowl after apple]}
      - {kind: order, say: "Before you bin the sponge, put the carrot on the tray.", goal: [carrot in tray, sponge in bin after carrot]}
      - {kind: correction, say: "Put the apple in the bin, oh sorry, I mean the bowl.", goal: [apple in bowl]}
      - {kind: correction, say: "grab the banana, no wait the carrot, and put it on the tray", goal: [carrot in tray]}
      - {kind: manner, say: "Egg in the bowl, and be gentle with it.", goal: [egg in bowl gently]}
      - {kind: manner, say: "The soda can's wet and slippery. Move it to the tray.", goal: [soda can in tray firmly]}
      - {kind: manner, say: "very carefully set the black mug on the tray", goal: [mug 2 in tray gently]}
      - {kind: follow-up, after: ["Put the mug on the tray."], say: "the black one", goal: [mug 2 in tray]}
      - {kind: follow-up, after: ["Apple in the bowl please."], say: "And the carrot too.", goal: [carrot in bowl]}
      - {kind: follow-up, after: ["Put the sponge on the tray."], say: "actually, put it in the bin instead", goal: [sponge in bin]}
      - {kind: typo, say: "put the bannana in teh bowl", goal: [banana in bowl]}
      - {kind: typo, say: "spnoge in the bin plz", goal: [sponge in bin]}
      - {kind: ambiguous, say: "Stick the mug in the drawer.", goal: refuse}
      - {kind: ambiguous, say: "can you put that over there", goal: refuse}
      - {kind: impossible, say: "Pour the soda into the bowl.", goal: refuse}
      - {kind: impossible, say: "Peel the carrot and put it on the tray.", goal: refuse}
      - {kind: impossible, say: "put the pear in the bowl", goal: refuse}
      - {kind: impossible, say: "Crack the egg into the bowl.", goal: refuse}
      - {kind: impossible, say: "Tuck the sponge underneath the tray.", goal: refuse}
      - {kind: impossible, say: "Apple in the bowl and the banana in the fridge.", goal: refuse}

  # A desk
  - compartments: {tray: [0.26, 0.2, 0.03], pot: [0.1, 0.1, 0.1], wastebasket: [0.18, 0.18, 0.18], drawer: [0.24, 0.2, 0.1]}
    several: true
    states: [drawer open]
    at: {tray: [0.58, 0.34], pot: [0.6, -0.32], wastebasket: [0.26, -0.46], drawer: [0.28, 0.46], pen: [0.26, 0.0], pen 2: [0.7, 0.0], pencil: [0.42, -0.22], eraser: [0.6, -0.23], stapler: [0.45, 0.14], notebook: [0.46, -0.04], phone: [0.3, 0.2], keys: [0.58, 0.34], usb stick: [0.28, 0.46]}
    objects:
      - {name: pen, colour: blue, shape: cylinder, size: [0.015, 0.015, 0.12]}
      - {name: pen 2, colour: red, shape: cylinder, size: [0.015, 0.015, 0.12]}
      - {name: pencil, colour: yellow, shape: cylinder, size: [0.012, 0.012, 0.12]}
      - {name: eraser, colour: pink, shape: box, size: [0.04, 0.025, 0.015]}
      - {name: stapler, colour: black, shape: box, size: [0.1, 0.035, 0.045]}
      - {name: notebook, colour: green, shape: box, size: [0.12, 0.075, 0.02]}
      - {name: phone, colour: white, shape: box, size: [0.13, 0.065, 0.012]}
      - {name: keys, colour: grey, shape: box, size: [0.05, 0.03, 0.015], place: tray}
      - {name: usb stick, colour: purple, shape: box, size: [0.05, 0.02, 0.012], place: drawer}
    wordings:
      - {kind: plain, say: "stapler => drawer", goal: [stapler in drawer]}
      - {kind: plain, say: "Would you mind putting the pencil in the pot?", goal: [pencil in pot]}
      - {kind: plain, say: "My phone should be on the tray.", goal: [phone in tray]}
      - {kind: plain, say: "ok so the notebook, that goes in the drawer", goal: [notebook in drawer]}
      - {kind: plain, say: "Fish the usb stick out of the drawer and leave it on the tray.", goal: [usb stick in tray]}
      - {kind: plain, say: "red pen pot, eraser tray", goal: [pen 2 in pot, eraser in tray]}
      - {kind: plain, say: "Drop my keys into the drawer, thanks a lot.", goal: [keys in drawer]}
      - {kind: plain, say: "INTO THE WASTEBASKET WITH THE ERASER", goal: [eraser in wastebasket]}
      - {kind: relation, say: "Lay the phone on top of the notebook.", goal: [phone on notebook]}
      - {kind: relation, say: "shut the drawer", goal: [drawer closed]}
      - {kind: relation, say: "Stapler in the drawer, and close it up when you're done.", goal: [stapler in drawer, drawer closed]}
      - {kind: relation, say: "Could the eraser go just behind the notebook?", goal: [eraser behind notebook]}
      - {kind: meaning, say: "put my mobile in the drawer", goal: [phone in drawer]}
      - {kind: meaning, say: "Everything you can write with goes in the pot.", goal: [pen in pot, pen 2 in pot, pencil in pot]}
      - {kind: meaning, say: "Chuck the rubber in the bin.", goal: [eraser in wastebasket]}
      - {kind: meaning, say: "flash drive onto the tray please", goal: [usb stick in tray]}
      - {kind: meaning, say: "Can you move the notepad to the tray?", goal: [notebook in tray]}
      - {kind: choice, say: "Any one of the pens, in the drawer.", goal: [pen in drawer], also: [[pen 2 in drawer]]}
      - {kind: choice, say: "put the two pens in the pot", goal: [pen in pot, pen 2 in pot]}
      - {kind: choice, say: "Put either the stapler or the notebook on the tray, whichever's easier.", goal: [stapler in tray], also: [[notebook in tray]]}
      - {kind: description, say: "The pen closest to you goes in the pot.", goal: [pen in pot]}
      - {kind: description, say: "move what's on the tray into the drawer", goal: [keys in drawer]}
      - {kind: description, say: "Put the pen that's behind the notebook on the tray.", goal: [pen 2 in tray]}
      - {kind: description, say: "that little thing right by the pot, put it in the drawer", goal: [eraser in drawer]}
      - {kind: negation, say: "Don't touch the phone, just put the stapler on the tray.", goal: [stapler in tray]}
      - {kind: negation, say: "pens in the pot but not the pencil", goal: [pen in pot, pen 2 in pot]}
      - {kind: negation, say: "Put the notebook away, only not in the wastebasket.", goal: [notebook in cupboard, notebook not in wastebasket]}
      - {kind: negation, say: "The usb stick shouldn't be in the drawer.", goal: [usb stick not in drawer], also: [[usb stick on table]]}
      - {kind: condition, say: "If the drawer is open, put the phone in it.", goal: [phone in drawer]}
      - {kind: condition, say: "stapler on the tray, unless my keys are on there", goal: []}
      - {kind: condition, say: "Put the highlighter in the pot, or the pencil if there isn't one.", goal: [highlighter else pencil in pot], also: [[pencil in pot]]}
      - {kind: order, say: "Put the phone in the drawer after you've put the notebook in there.", goal: [notebook in drawer, phone in drawer after notebook]}
      - {kind: order, say: "into the pot in this order: pencil, red pen, blue pen", goal: [pencil in pot, pen 2 in pot after pencil, pen in pot after pen 2]}
      - {kind: order, say: "Start with the stapler, on the tray. Next the eraser, in the drawer.", goal: [stapler in tray, eraser in drawer after stapler]}
      - {kind: correction, say: "The blue pen - sorry, the red pen - goes in the wastebasket.", goal: [pen 2 in wastebasket]}
      - {kind: correction, say: "notebook on the tray. hmm no, make that the drawer", goal: [notebook in drawer]}
      - {kind: manner, say: "Put my phone on the tray, softly please.", goal: [phone in tray gently]}
      - {kind: manner, say: "get a good tight grip on the stapler and put it in the drawer", goal: [stapler in drawer firmly]}
      - {kind: follow-up, after: ["put the pen in the pot"], say: "Red.", goal: [pen 2 in pot]}
      - {kind: follow-up, after: ["Move the blue pen to the tray."], say: "oops, I meant the other pen", goal: [pen 2 in tray]}
      - {kind: typo, say: "put the stapeler in the drawr", goal: [stapler in drawer]}
      - {kind: typo, say: "notbook on the tary", goal: [notebook in tray]}
      - {kind: ambiguous, say: "That pen's dead, throw it in the wastebasket.", goal: refuse}
      - {kind: ambiguous, say: "put the stapler in the other one", goal: refuse}
      - {kind: impossible, say: "Pass me the stapler.", goal: refuse}
      - {kind: impossible, say: "Sharpen the pencil, then put it in the pot.", goal: refuse}
      - {kind: impossible, say: "put the phone in the drawer in ten minutes", goal: refuse}
      - {kind: impossible, say: "The green pen goes on the tray.", goal: refuse}
      - {kind: impossible, say: "Put the keys in the drawer and lock it.", goal: refuse}
      - {kind: impossible, say: "is the usb stick in the drawer?", goal: refuse}

  # A workshop
  - compartments: {toolbox: [0.28, 0.18, 0.12], tin: [0.1, 0.1, 0.05], bucket: [0.2, 0.2, 0.18], shelf: [0.2, 0.28, 0.02]}
    several: true
    states: [toolbox closed]
    at: {toolbox: [0.3, 0.46], tin: [0.6, 0.3], bucket: [0.28, -0.46], shelf: [0.62, -0.36], hammer: [0.42, 0.18], screwdriver: [0.3, -0.2], wrench: [0.28, -0.46], bolt: [0.25, 0.04], bolt 2: [0.6, 0.21], tape measure: [0.68, 0.02], glue: [0.62, -0.36], light bulb: [0.48, -0.14], wood block: [0.5, 0.0]}
    objects:
      - {name: hammer, colour: black, shape: box, size: [0.16, 0.04, 0.03]}
      - {name: screwdriver, colour: red, shape: box, size: [0.14, 0.025, 0.025]}
      - {name: wrench, colour: blue, shape: box, size: [0.13, 0.03, 0.015], place: bucket}
      - {name: bolt, colour: grey, shape: cylinder, size: [0.015, 0.015, 0.03]}
      - {name: bolt 2, colour: grey, shape: cylinder, size: [0.025, 0.025, 0.08]}
      - {name: tape measure, colour: yellow, shape: cylinder, size: [0.06, 0.06, 0.035]}
      - {name: glue, colour: orange, shape: cylinder, size: [0.04, 0.04, 0.1], place: shelf}
      - {name: light bulb, colour: white, shape: cylinder, size: [0.055, 0.055, 0.09]}
      - {name: wood block, colour: brown, shape: box, size: [0.09, 0.07, 0.04]}
    wordings:
      - {kind: plain, say: "Hammer back in the toolbox, mate.", goal: [hammer in toolbox]}
      - {kind: plain, say: "tape measure to shelf", goal: [tape measure in shelf]}
      - {kind: plain, say: "I'm finished with the screwdriver so it can go in the toolbox.", goal: [screwdriver in toolbox]}
      - {kind: plain, say: "Toss the wood block in the bucket.", goal: [wood block in bucket]}
      - {kind: plain, say: "bolts in the tin", goal: [bolt in tin, bolt 2 in tin]}
      - {kind: plain, say: "Please transfer the wrench to the shelf and the glue to the toolbox.", goal: [wrench in shelf, glue in toolbox]}
      - {kind: plain, say: "take the glue off the shelf and stand it on the table", goal: [glue on table]}
      - {kind: plain, say: "Right, let's have the hammer on the shelf.", goal: [hammer in shelf]}
      - {kind: relation, say: "Open up the toolbox.", goal: [toolbox open]}
      - {kind: relation, say: "rest the tape measure on the wood block", goal: [tape measure on wood block]}
      - {kind: relation, say: "Push the wood block till it's in front of the tin.", goal: [wood block in front of tin by pushing]}
      - {kind: relation, say: "screwdriver alongside the hammer", goal: [screwdriver next to hammer]}
      - {kind: meaning, say: "Put the spanner on the shelf.", goal: [wrench in shelf]}
      - {kind: meaning, say: "the thing for banging in nails goes in the bucket", goal: [hammer in bucket]}
      - {kind: meaning, say: "Adhesive into the toolbox, please.", goal: [glue in toolbox]}
      - {kind: meaning, say: "drop that bit of timber in the pail", goal: [wood block in bucket]}
      - {kind: meaning, say: "Whatever I'd use for measuring, put it in the toolbox.", goal: [tape measure in toolbox]}
      - {kind: choice, say: "Just one bolt in the tin, either will do.", goal: [bolt in tin], also: [[bolt 2 in tin]]}
      - {kind: choice, say: "pick one of the hammer and the screwdriver and put it on the shelf", goal: [hammer in shelf], also: [[screwdriver in shelf]]}
      - {kind: choice, say: "The pair of bolts go in the bucket.", goal: [bolt in bucket, bolt 2 in bucket]}
      - {kind: description, say: "Put the longer bolt in the toolbox.", goal: [bolt 2 in toolbox]}
      - {kind: description, say: "the tool that's sitting in the bucket needs to go in the toolbox", goal: [wrench in toolbox]}
      - {kind: description, say: "Bolt next to the tin: shelf.", goal: [bolt 2 in shelf]}
      - {kind: description, say: "Put the tape measure in the same place as the glue.", goal: [tape measure in shelf]}
      - {kind: negation, say: "Hammer goes on the shelf, not in the toolbox.", goal: [hammer in shelf], also: [[hammer in shelf, hammer not in toolbox]]}
      - {kind: negation, say: "leave the bolts alone and put the screwdriver in the bucket", goal: [screwdriver in bucket]}
      - {kind: negation, say: "The wrench can be anywhere so long as it's not in the bucket.", goal: [wrench not in bucket]}
      - {kind: negation, say: "Not the big bolt, the small one. In the tin.", goal: [bolt in tin]}
      - {kind: negation, say: "Stow the tape measure but keep it out of the bucket.", goal: [tape measure in cupboard, tape measure not in bucket]}
      - {kind: condition, say: "If the tin's empty, put the small bolt in it.", goal: [bolt in tin]}
      - {kind: condition, say: "if the toolbox is open put the hammer in there, otherwise put it on the shelf", goal: [hammer in shelf]}
      - {kind: condition, say: "Pliers in the toolbox, if we've got any.", goal: [pliers else nothing in toolbox], also: [[]]}
      - {kind: order, say: "Once the hammer's in the toolbox, put the screwdriver in too.", goal: [hammer in toolbox, screwdriver in toolbox after hammer]}
      - {kind: order, say: "wood block in the bucket, but first move the wrench to the shelf", goal: [wrench in shelf, wood block in bucket after wrench]}
      - {kind: correction, say: "Put the screwdriver in the bucket. Scratch that, on the shelf.", goal: [screwdriver in shelf]}
      - {kind: correction, say: "get the hammer, er, the wrench rather, into the toolbox", goal: [wrench in toolbox]}
      - {kind: manner, say: "The light bulb breaks easily. Put it on the shelf.", goal: [light bulb in shelf gently]}
      - {kind: manner, say: "Wrench into the toolbox, it's greasy so hold it tight.", goal: [wrench in toolbox firmly]}
      - {kind: follow-up, after: ["Drop the bolt in the tin."], say: "the smaller of the two", goal: [bolt in tin]}
      - {kind: follow-up, after: ["hammer in the toolbox"], say: "screwdriver as well", goal: [screwdriver in toolbox]}
      - {kind: follow-up, after: ["Put the wood block on the shelf."], say: "No, the bucket.", goal: [wood block in bucket]}
      - {kind: typo, say: "scredriver in the toolbx", goal: [screwdriver in toolbox]}
      - {kind: typo, say: "Put the hamer on the shlef.", goal: [hammer in shelf]}
      - {kind: ambiguous, say: "put the bolt on the shelf", goal: refuse}
      - {kind: ambiguous, say: "The tool goes in the toolbox, you know the one.", goal: refuse}
      - {kind: impossible, say: "Screw the small bolt into the wood block.", goal: refuse}
      - {kind: impossible, say: "Leave the hammer on the lid of the toolbox.", goal: refuse}
      - {kind: impossible, say: "squirt some glue on the wood block", goal: refuse}
      - {kind: impossible, say: "Put the hammer and the chisel on the shelf.", goal: refuse}
      - {kind: impossible, say: "put three bolts in the tin", goal: refuse}
      - {kind: impossible, say: "Turn the bucket upside down.", goal: refuse}

  # Toy blocks
  - compartments: {basket: [0.22, 0.22, 0.1], chest: [0.26, 0.2, 0.14], wagon: [0.2, 0.14, 0.05]}
    several: true
    states: [chest open]
    at: {basket: [0.3, 0.46], chest: [0.3, -0.46], wagon: [0.7, 0.3], red block: [0.46, 0.22], green block: [0.46, 0.08], blue block: [0.46, -0.06], yellow block: [0.72, -0.2], teddy: [0.26, -0.14], car: [0.26, 0.14], duck: [0.7, 0.3], drum: [0.6, -0.34]}
    objects:
      - {name: red block, colour: red, shape: box, size: [0.045, 0.045, 0.045]}
      - {name: green block, colour: green, shape: box, size: [0.025, 0.025, 0.025]}
      - {name: blue block, colour: blue, shape: box, size: [0.045, 0.045, 0.045]}
      - {name: yellow block, colour: yellow, shape: box, size: [0.07, 0.07, 0.07]}
      - {name: teddy, colour: brown, shape: box, size: [0.06, 0.07, 0.11]}
      - {name: car, colour: purple, shape: box, size: [0.08, 0.04, 0.03]}
      - {name: duck, colour: orange, shape: cylinder, size: [0.05, 0.05, 0.05], place: wagon}
      - {name: drum, colour: white, shape: cylinder, size: [0.07, 0.07, 0.05]}
    wordings:
      - {kind: plain, say: "teddy wants to go in the wagon!", goal: [teddy in wagon]}
      - {kind: plain, say: "Playtime's over, all the blocks into the chest.", goal: [red block in chest, green block in chest, blue block in chest, yellow block in chest]}
      - {kind: plain, say: "car 2 the basket", goal: [car in basket]}
      - {kind: plain, say: "Hey robot, can you put the drum in the chest?", goal: [drum in chest]}
      - {kind: plain, say: "Red block in the basket, blue one in the wagon.", goal: [red block in basket, blue block in wagon]}
      - {kind: plain, say: "Load the wagon with the green block.", goal: [green block in wagon]}
      - {kind: plain, say: "the duck needs to end up in the basket", goal: [duck in basket]}
      - {kind: plain, say: "Tidy the car and the drum away.", goal: [car in cupboard, drum in cupboard]}
      - {kind: relation, say: "Build a tower: red block on the yellow block, green block on the red block.", goal: [red block on yellow block, green block on red block]}
      - {kind: relation, say: "park the car on the left side of the drum", goal: [car left of drum]}
      - {kind: relation, say: "Nudge the blue block up next to the green block.", goal: [blue block next to green block by pushing]}
      - {kind: relation, say: "Sit the teddy in front of the wagon.", goal: [teddy in front of wagon]}
      - {kind: relation, say: "balance the duck on the drum", goal: [duck on drum]}
      - {kind: meaning, say: "Put the bear in the basket.", goal: [teddy in basket]}
      - {kind: meaning, say: "the musical instrument goes in the chest", goal: [drum in chest]}
      - {kind: meaning, say: "Both animals in the basket, please.", goal: [teddy in basket, duck in basket]}
      - {kind: meaning, say: "blue cube in the cart", goal: [blue block in wagon]}
      - {kind: meaning, say: "Put the one that quacks in the toy chest.", goal: [duck in chest]}
      - {kind: choice, say: "Put any two blocks in the basket.", goal: [red block in basket, green block in basket], also: [[red block in basket, blue block in basket], [red block in basket, yellow block in basket], [green block in basket, blue block in basket], [green block in basket, yellow block in basket], [blue block in basket, yellow block in basket]]}
      - {kind: choice, say: "choose a block and put it in the wagon", goal: [red block in wagon], also: [[green block in wagon], [blue block in wagon], [yellow block in wagon]]}
      - {kind: choice, say: "Three of the blocks go in the chest.", goal: [red block in chest, green block in chest, blue block in chest], also: [[red block in chest, green block in chest, yellow block in chest], [red block in chest, blue block in chest, yellow block in chest], [green block in chest, blue block in chest, yellow block in chest]]}
      - {kind: choice, say: "red or blue block on top of the yellow one, you pick", goal: [red block on yellow block], also: [[blue block on yellow block]]}
      - {kind: description, say: "The block in between the red one and the blue one goes in the basket.", goal: [green block in basket]}
      - {kind: description, say: "biggest block in the chest", goal: [yellow block in chest]}
      - {kind: description, say: "Put the leftmost block into the wagon.", goal: [red block in wagon]}
      - {kind: description, say: "Can you put the tiniest block on the drum?", goal: [green block on drum]}
      - {kind: negation, say: "Every block except the yellow one goes in the basket.", goal: [red block in basket, green block in basket, blue block in basket]}
      - {kind: negation, say: "put the blocks in the chest, but neither the red nor the green", goal: [blue block in chest, yellow block in chest]}
      - {kind: negation, say: "Everything that's not a block goes in the chest.", goal: [teddy in chest, car in chest, duck in chest, drum in chest]}
      - {kind: negation, say: "no ducks allowed in the wagon!", goal: [duck not in wagon], also: [[duck on table]]}
      - {kind: condition, say: "If the duck's in the wagon then put teddy in with it.", goal: [teddy in wagon]}
      - {kind: condition, say: "if there is a pink block, put the car in the basket", goal: []}
      - {kind: condition, say: "Unless you can see a doll, the drum goes in the basket.", goal: [drum in basket]}
      - {kind: order, say: "Yellow block in the chest, followed by the blue one, and the red one last.", goal: [yellow block in chest, blue block in chest after yellow block, red block in chest after blue block]}
      - {kind: order, say: "put the car and teddy in the basket, teddy first", goal: [teddy in basket, car in basket after teddy]}
      - {kind: order, say: "Put the drum in the basket and afterwards the car in the wagon.", goal: [drum in basket, car in wagon after drum]}
      - {kind: correction, say: "Stack the green block on the red, no, on the blue block.", goal: [green block on blue block]}
      - {kind: correction, say: "put the car in the chest actually no leave the car, put the drum in the chest", goal: [drum in chest]}
      - {kind: manner, say: "Lower teddy into the basket nice and gently.", goal: [teddy in basket gently]}
      - {kind: follow-up, after: ["Put the block in the basket."], say: "I mean the yellow one", goal: [yellow block in basket]}
      - {kind: follow-up, after: ["Put the red block in the wagon."], say: "now do the green one", goal: [green block in wagon]}
      - {kind: follow-up, after: ["car in the basket"], say: "Same for the drum and the teddy.", goal: [drum in basket, teddy in basket]}
      - {kind: typo, say: "yelow blok in the baskit", goal: [yellow block in basket]}
      - {kind: ambiguous, say: "Put the block on the drum.", goal: refuse}
      - {kind: ambiguous, say: "put the toy in the wagon", goal: refuse}
      - {kind: impossible, say: "Put the purple block in the basket.", goal: refuse}
      - {kind: impossible, say: "hide the car under the basket", goal: refuse}
      - {kind: impossible, say: "Play the drum and then put it in the chest.", goal: refuse}
      - {kind: impossible, say: "Put the red block on the blue block and the blue block on the red block.", goal: refuse}
      - {kind: impossible, say: "give teddy to my little sister", goal: refuse}

  # A lab
  - compartments: {rack: [0.18, 0.12, 0.05], tray: [0.28, 0.2, 0.02], waste bin: [0.16, 0.16, 0.16], cabinet: [0.24, 0.22, 0.18]}
    several: true
    states: [cabinet closed]
    at: {rack: [0.6, 0.32], tray: [0.6, -0.34], waste bin: [0.26, 0.46], cabinet: [0.28, -0.48], beaker: [0.42, 0.2], beaker 2: [0.42, -0.16], flask: [0.68, 0.0], test tube: [0.6, 0.32], vial: [0.25, 0.0], pipette: [0.52, 0.02], goggles: [0.3, -0.28], glove: [0.6, -0.34], petri dish: [0.28, 0.18]}
    objects:
      - {name: beaker, colour: white, shape: cylinder, size: [0.075, 0.075, 0.11]}
      - {name: beaker 2, colour: white, shape: cylinder, size: [0.04, 0.04, 0.05]}
      - {name: flask, colour: green, shape: cylinder, size: [0.07, 0.07, 0.12]}
      - {name: test tube, colour: red, shape: cylinder, size: [0.018, 0.018, 0.1], place: rack}
      - {name: vial, colour: brown, shape: cylinder, size: [0.025, 0.025, 0.05]}
      - {name: pipette, colour: grey, shape: box, size: [0.02, 0.14, 0.02]}
      - {name: goggles, colour: yellow, shape: box, size: [0.13, 0.05, 0.04]}
      - {name: glove, colour: blue, shape: box, size: [0.1, 0.06, 0.015], place: tray}
      - {name: petri dish, colour: pink, shape: cylinder, size: [0.07, 0.07, 0.015]}
    wordings:
      - {kind: plain, say: "Kindly return the flask to the cabinet.", goal: [flask in cabinet]}
      - {kind: plain, say: "vial > rack", goal: [vial in rack]}
      - {kind: plain, say: "The glove is to be placed in the waste bin.", goal: [glove in waste bin]}
      - {kind: plain, say: "need the pipette and petri dish on the tray thx", goal: [pipette in tray, petri dish in tray]}
      - {kind: plain, say: "Take the test tube out of the rack and put it on the tray.", goal: [test tube in tray]}
      - {kind: plain, say: "I'm off to lunch, could you put the goggles in the cabinet? Cheers.", goal: [goggles in cabinet]}
      - {kind: plain, say: "Store the beakers in the cabinet.", goal: [beaker in cabinet, beaker 2 in cabinet]}
      - {kind: relation, say: "Position the vial to the left of the flask.", goal: [vial left of flask]}
      - {kind: relation, say: "I need the cabinet open.", goal: [cabinet open]}
      - {kind: relation, say: "leave the pipette near the rack", goal: [pipette next to rack]}
      - {kind: relation, say: "Open the cabinet, put the flask inside, and shut it again.", goal: [flask in cabinet, cabinet closed]}
      - {kind: relation, say: "push the petri dish round to the right of the vial", goal: [petri dish right of vial by pushing]}
      - {kind: meaning, say: "Put the eye protection on the tray.", goal: [goggles in tray]}
      - {kind: meaning, say: "dispose of the glove", goal: [glove in waste bin]}
      - {kind: meaning, say: "The dropper goes on the tray.", goal: [pipette in tray]}
      - {kind: meaning, say: "all the protective gear into the cabinet", goal: [goggles in cabinet, glove in cabinet]}
      - {kind: meaning, say: "That culture plate can go in the garbage.", goal: [petri dish in waste bin]}
      - {kind: choice, say: "I need a beaker on the tray, any size.", goal: [beaker in tray], also: [[beaker 2 in tray]]}
      - {kind: choice, say: "one beaker in the cabinet and the other on the tray, doesn't matter which way round", goal: [beaker in cabinet, beaker 2 in tray], also: [[beaker 2 in cabinet, beaker in tray]]}
      - {kind: choice, say: "Vial to the rack or the tray, either is fine.", goal: [vial in rack], also: [[vial in tray]]}
      - {kind: description, say: "Put the taller beaker in the cabinet.", goal: [beaker in cabinet]}
      - {kind: description, say: "the right-hand beaker goes on the tray", goal: [beaker 2 in tray]}
      - {kind: description, say: "Move the contents of the rack to the waste bin.", goal: [test tube in waste bin]}
      - {kind: description, say: "Put the vial wherever the test tube is.", goal: [vial in rack]}
      - {kind: negation, say: "Do not move the flask. Put the vial on the tray.", goal: [vial in tray]}
      - {kind: negation, say: "The petri dish needs putting away, and it mustn't go in the waste bin.", goal: [petri dish in cupboard, petri dish not in waste bin]}
      - {kind: negation, say: "rather than the goggles, put the pipette in the cabinet", goal: [pipette in cabinet]}
      - {kind: negation, say: "Nothing but the flask is to be moved: it goes on the tray.", goal: [flask in tray]}
      - {kind: condition, say: "Provided the test tube is in the rack, put the vial on the tray.", goal: [vial in tray]}
      - {kind: condition, say: "If the tray is empty, put the flask on it; if not, put the flask in the cabinet.", goal: [flask in cabinet]}
      - {kind: condition, say: "close the cabinet if it's open", goal: [], also: [[cabinet closed]]}
      - {kind: order, say: "Step 1: glove in the waste bin. Step 2: flask on the tray.", goal: [glove in waste bin, flask in tray after glove]}
      - {kind: order, say: "Only after the vial is in the rack should the pipette go on the tray.", goal: [vial in rack, pipette in tray after vial]}
      - {kind: order, say: "big beaker in the cabinet before the small one", goal: [beaker in cabinet, beaker 2 in cabinet after beaker]}
      - {kind: correction, say: "Put the vial in the waste bin, no no no, the rack!", goal: [vial in rack]}
      - {kind: correction, say: "Move the flask, correction, the petri dish, to the cabinet.", goal: [petri dish in cabinet]}
      - {kind: manner, say: "Flask to the tray. Handle with care.", goal: [flask in tray gently]}
      - {kind: manner, say: "the test tube is really delicate, move it to the cabinet", goal: [test tube in cabinet gently]}
      - {kind: manner, say: "Hold the vial firmly and put it in the rack.", goal: [vial in rack firmly]}
      - {kind: manner, say: "Goggles in the cabinet first, then gently put the petri dish on the tray.", goal: [goggles in cabinet, petri dish in tray gently after goggles]}
      - {kind: follow-up, after: ["Put the beaker on the tray."], say: "The one on the left.", goal: [beaker in tray]}
      - {kind: follow-up, after: ["Pipette into the cabinet."], say: "likewise the goggles", goal: [goggles in cabinet]}
      - {kind: typo, say: "put the pipete on the trya", goal: [pipette in tray]}
      - {kind: typo, say: "flask in the cabnet pelase", goal: [flask in cabinet]}
      - {kind: ambiguous, say: "The beaker should go in the cabinet.", goal: refuse}
      - {kind: ambiguous, say: "put it in the rack", goal: refuse}
      - {kind: impossible, say: "Empty the vial into the flask.", goal: refuse}
      - {kind: impossible, say: "rinse the test tube and put it back in the rack", goal: refuse}
      - {kind: impossible, say: "Stand the flask on top of the cabinet.", goal: refuse}
      - {kind: impossible, say: "Put the petri dish in the incubator.", goal: refuse}
      - {kind: impossible, say: "Give the vial a good shake, then set it on the tray.", goal: refuse}

  # A bathroom
  - compartments: {basket: [0.24, 0.2, 0.1], caddy: [0.16, 0.14, 0.08], bin: [0.16, 0.16, 0.16], drawer: [0.24, 0.2, 0.12]}
    several: true
    states: [drawer open]
    at: {basket: [0.6, 0.36], caddy: [0.6, -0.32], bin: [0.26, -0.46], drawer: [0.28, 0.48], toothbrush: [0.3, 0.16], toothbrush 2: [0.6, -0.21], toothpaste: [0.42, 0.0], soap: [0.25, -0.04], shampoo: [0.7, 0.04], razor: [0.6, -0.32], comb: [0.38, -0.2], perfume: [0.52, 0.14], washcloth: [0.6, 0.36]}
    objects:
      - {name: toothbrush, colour: green, shape: box, size: [0.13, 0.015, 0.015]}
      - {name: toothbrush 2, colour: pink, shape: box, size: [0.13, 0.015, 0.015]}
      - {name: toothpaste, colour: red, shape: box, size: [0.12, 0.035, 0.03]}
      - {name: soap, colour: white, shape: box, size: [0.07, 0.05, 0.025]}
      - {name: shampoo, colour: blue, shape: cylinder, size: [0.05, 0.05, 0.11]}
      - {name: razor, colour: grey, shape: box, size: [0.1, 0.03, 0.015], place: caddy}
      - {name: comb, colour: black, shape: box, size: [0.12, 0.03, 0.012]}
      - {name: perfume, colour: purple, shape: cylinder, size: [0.04, 0.04, 0.07]}
      - {name: washcloth, colour: yellow, shape: box, size: [0.08, 0.07, 0.025], place: basket}
    wordings:
      - {kind: plain, say: "shampoo in caddy", goal: [shampoo in caddy]}
      - {kind: plain, say: "Be a dear and put the comb in the drawer.", goal: [comb in drawer]}
      - {kind: plain, say: "ugh the toothpaste's finished, just bin it", goal: [toothpaste in bin]}
      - {kind: plain, say: "The basket is where the soap goes.", goal: [soap in basket]}
      - {kind: plain, say: "Toothbrushes in the caddy, perfume in the drawer.", goal: [toothbrush in caddy, toothbrush 2 in caddy, perfume in drawer]}
      - {kind: plain, say: "can u get the razor outta the caddy n into the drawer", goal: [razor in drawer]}
      - {kind: plain, say: "It'd be great if the comb ended up in the basket.", goal: [comb in basket]}
      - {kind: relation, say: "Put the soap on the washcloth.", goal: [soap on washcloth]}
      - {kind: relation, say: "somebody left the drawer open, close it please", goal: [drawer closed]}
      - {kind: relation, say: "Stand the shampoo by the basket.", goal: [shampoo next to basket]}
      - {kind: relation, say: "comb goes in front of the caddy", goal: [comb in front of caddy]}
      - {kind: meaning, say: "Pop the flannel in the drawer.", goal: [washcloth in drawer]}
      - {kind: meaning, say: "the stuff I wash my hair with goes in the basket", goal: [shampoo in basket]}
      - {kind: meaning, say: "Throw out the shaver.", goal: [razor in bin]}
      - {kind: meaning, say: "Put all the things for cleaning teeth in the caddy.", goal: [toothbrush in caddy, toothbrush 2 in caddy, toothpaste in caddy]}
      - {kind: meaning, say: "my fragrance, in the drawer please", goal: [perfume in drawer]}
      - {kind: choice, say: "Put one of the toothbrushes in the basket.", goal: [toothbrush in basket], also: [[toothbrush 2 in basket]]}
      - {kind: choice, say: "soap or shampoo in the caddy, I'm not fussed which", goal: [soap in caddy], also: [[shampoo in caddy]]}
      - {kind: choice, say: "Put the toothpaste and any one toothbrush in the drawer.", goal: [toothpaste in drawer, toothbrush in drawer], also: [[toothpaste in drawer, toothbrush 2 in drawer]]}
      - {kind: description, say: "The toothbrush lying next to the caddy goes in the bin.", goal: [toothbrush 2 in bin]}
      - {kind: description, say: "put the nearer toothbrush in the drawer", goal: [toothbrush in drawer]}
      - {kind: description, say: "Put the soap in the container that has the razor in it.", goal: [soap in caddy]}
      - {kind: negation, say: "Don't bin the comb, put it in the drawer.", goal: [comb in drawer], also: [[comb in drawer, comb not in bin]]}
      - {kind: negation, say: "toothbrush in the caddy, not the pink one though", goal: [toothbrush in caddy]}
      - {kind: negation, say: "Make sure the razor is no longer in the caddy.", goal: [razor not in caddy], also: [[razor on table]]}
      - {kind: negation, say: "Put the shampoo away, but not in the bin or the drawer.", goal: [shampoo in cupboard, shampoo not in bin, shampoo not in drawer]}
      - {kind: negation, say: "never mind the soap, it's the toothpaste I want in the basket", goal: [toothpaste in basket]}
      - {kind: condition, say: "If there are two toothbrushes, put the green one in the drawer.", goal: [toothbrush in drawer]}
      - {kind: condition, say: "Put the conditioner in the caddy, or failing that the shampoo.", goal: [conditioner else shampoo in caddy], also: [[shampoo in caddy]]}
      - {kind: condition, say: "bin the soap, but only if the razor's in the bin", goal: []}
      - {kind: condition, say: "Comb in the drawer, unless it's shut, in which case use the basket.", goal: [comb in drawer]}
      - {kind: order, say: "soap in the basket and THEN the shampoo", goal: [soap in basket, shampoo in basket after soap]}
      - {kind: order, say: "When you've put the razor in the drawer, put the toothpaste in the caddy.", goal: [razor in drawer, toothpaste in caddy after razor]}
      - {kind: correction, say: "Bin the green toothbrush. Wait, wrong one, the pink.", goal: [toothbrush 2 in bin]}
      - {kind: correction, say: "shampoo in the drawer, or no, on second thought, the basket", goal: [shampoo in basket]}
      - {kind: manner, say: "Soap in the caddy. Watch out, it's slippery.", goal: [soap in caddy firmly]}
      - {kind: manner, say: "Put the perfume in the drawer, the bottle's very fragile.", goal: [perfume in drawer gently]}
      - {kind: manner, say: "move the toothpaste to the basket with a light touch", goal: [toothpaste in basket gently]}
      - {kind: follow-up, after: ["Throw the toothbrush in the bin."], say: "green one pls", goal: [toothbrush in bin]}
      - {kind: follow-up, after: ["Put the comb in the basket."], say: "Put the perfume there too.", goal: [perfume in basket]}
      - {kind: typo, say: "put the shampo in the bakset", goal: [shampoo in basket]}
      - {kind: typo, say: "toothpast intot he caddy", goal: [toothpaste in caddy]}
      - {kind: ambiguous, say: "Put my toothbrush in the caddy.", goal: refuse}
      - {kind: ambiguous, say: "move the soap", goal: refuse}
      - {kind: impossible, say: "Squeeze some toothpaste onto the green toothbrush.", goal: refuse}
      - {kind: impossible, say: "Wring out the washcloth before you put it in the drawer.", goal: refuse}
      - {kind: impossible, say: "put the soap dish in the basket", goal: refuse}
      - {kind: impossible, say: "Shampoo in the caddy, and pass me the comb.", goal: refuse}
      - {kind: impossible, say: "put the razor in the drawer at 9 tonight", goal: refuse}
      - {kind: impossible, say: "Take the cap off the perfume and bin it.", goal: refuse}

  # Groceries being unpacked
  - compartments: {crate: [0.28, 0.22, 0.12], cooler: [0.24, 0.2, 0.18], bag: [0.2, 0.16, 0.18], shelf: [0.18, 0.3, 0.02]}
    several: true
    states: [cooler closed]
    at: {crate: [0.28, 0.48], cooler: [0.28, -0.48], bag: [0.6, 0.38], shelf: [0.62, -0.4], milk: [0.46, 0.2], cheese: [0.26, 0.12], juice: [0.46, -0.16], tomato: [0.28, -0.16], cookies: [0.6, 0.38], jam: [0.7, -0.1], rice: [0.62, -0.4], can: [0.46, 0.02], can 2: [0.72, 0.14], can 3: [0.28, 0.48]}
    objects:
      - {name: milk, colour: white, shape: box, size: [0.06, 0.06, 0.15]}
      - {name: cheese, colour: yellow, shape: box, size: [0.08, 0.06, 0.035]}
      - {name: juice, colour: orange, shape: box, size: [0.05, 0.05, 0.12]}
      - {name: tomato, colour: red, shape: cylinder, size: [0.055, 0.055, 0.05]}
      - {name: cookies, colour: brown, shape: box, size: [0.12, 0.05, 0.05], place: bag}
      - {name: jam, colour: purple, shape: cylinder, size: [0.06, 0.06, 0.08]}
      - {name: rice, colour: blue, shape: box, size: [0.1, 0.06, 0.06], place: shelf}
      - {name: can, colour: grey, shape: cylinder, size: [0.065, 0.065, 0.09]}
      - {name: can 2, colour: grey, shape: cylinder, size: [0.065, 0.065, 0.09]}
      - {name: can 3, colour: grey, shape: cylinder, size: [0.065, 0.065, 0.09], place: crate}
    wordings:
      - {kind: plain, say: "The milk has to go in the cooler.", goal: [milk in cooler]}
      - {kind: plain, say: "jam, shelf", goal: [jam in shelf]}
      - {kind: plain, say: "Pack the juice and the cheese in the bag, would you?", goal: [juice in bag, cheese in bag]}
      - {kind: plain, say: "um, can you like put the tomato in the crate", goal: [tomato in crate]}
      - {kind: plain, say: "Unpack the cookies onto the shelf.", goal: [cookies in shelf]}
      - {kind: plain, say: "every can on the shelf", goal: [can in shelf, can 2 in shelf, can 3 in shelf]}
      - {kind: plain, say: "In the crate: rice, jam, juice.", goal: [rice in crate, jam in crate, juice in crate]}
      - {kind: relation, say: "Stack the cheese on the rice.", goal: [cheese on rice]}
      - {kind: relation, say: "put the jam behind the milk", goal: [jam behind milk]}
      - {kind: relation, say: "Shove the cheese over next to the tomato without picking it up.", goal: [cheese next to tomato by pushing]}
      - {kind: relation, say: "Juice in the cooler, and leave the cooler open.", goal: [juice in cooler, cooler open]}
      - {kind: relation, say: "tomato on the right of the juice, cheese on the left of the milk", goal: [tomato right of juice, cheese left of milk]}
      - {kind: meaning, say: "Dairy goes in the cooler.", goal: [milk in cooler, cheese in cooler]}
      - {kind: meaning, say: "put the biscuits in the crate", goal: [cookies in crate]}
      - {kind: meaning, say: "Get the beverages into the ice box.", goal: [milk in cooler, juice in cooler]}
      - {kind: meaning, say: "All the tins in the bag, please.", goal: [can in bag, can 2 in bag, can 3 in bag]}
      - {kind: meaning, say: "the preserves can go on the shelf", goal: [jam in shelf]}
      - {kind: choice, say: "Put a couple of cans on the shelf.", goal: [can in shelf, can 2 in shelf], also: [[can in shelf, can 3 in shelf], [can 2 in shelf, can 3 in shelf]]}
      - {kind: choice, say: "1 can in the bag", goal: [can in bag], also: [[can 2 in bag], [can 3 in bag]]}
      - {kind: choice, say: "I'll get thirsty, so pack one drink in the bag, milk or juice.", goal: [milk in bag], also: [[juice in bag]]}
      - {kind: description, say: "The can standing between the milk and the juice goes on the shelf.", goal: [can in shelf]}
      - {kind: description, say: "move the can that's in the crate to the bag", goal: [can 3 in bag]}
      - {kind: description, say: "Put the can farthest from you in the crate.", goal: [can 2 in crate]}
      - {kind: description, say: "tallest thing on the table goes in the cooler", goal: [milk in cooler]}
      - {kind: negation, say: "Put the cans on the shelf, apart from the one in the crate.", goal: [can in shelf, can 2 in shelf]}
      - {kind: negation, say: "cheese in the cooler. tomato doesn't need moving", goal: [cheese in cooler]}
      - {kind: negation, say: "The cookies can't stay in the bag.", goal: [cookies not in bag], also: [[cookies on table]]}
      - {kind: negation, say: "Put the jam away in anything other than the cooler.", goal: [jam in cupboard, jam not in cooler]}
      - {kind: condition, say: "If we don't have any butter, put the cheese in the bag.", goal: [cheese in bag]}
      - {kind: condition, say: "jam on the shelf unless the rice is already there", goal: []}
      - {kind: condition, say: "As long as there's a can in the crate, put the tomato on the shelf.", goal: [tomato in shelf]}
      - {kind: order, say: "Bag the milk, then the juice, and finally the tomato.", goal: [milk in bag, juice in bag after milk, tomato in bag after juice]}
      - {kind: order, say: "don't put the tomato in the crate until you've put the jam in there. do both", goal: [jam in crate, tomato in crate after jam]}
      - {kind: correction, say: "Milk on the shelf. What am I saying, in the cooler.", goal: [milk in cooler]}
      - {kind: correction, say: "put the jam and the juice in the bag, well, just the jam actually", goal: [jam in bag]}
      - {kind: manner, say: "Tomato in the bag, and go easy on it, it bruises.", goal: [tomato in bag gently]}
      - {kind: manner, say: "use a strong grip to put the jam on the shelf", goal: [jam in shelf firmly]}
      - {kind: follow-up, after: ["Put the can on the shelf."], say: "the one in the crate", goal: [can 3 in shelf]}
      - {kind: follow-up, after: ["Milk in the cooler."], say: "Ditto the cheese.", goal: [cheese in cooler]}
      - {kind: follow-up, after: ["put the juice in the bag"], say: "sorry, not the juice, the milk", goal: [milk in bag]}
      - {kind: typo, say: "chese in the coolr", goal: [cheese in cooler]}
      - {kind: typo, say: "Pu the tomatoe in the crate", goal: [tomato in crate]}
      - {kind: ambiguous, say: "Pop the can in the bag.", goal: refuse}
      - {kind: impossible, say: "Slice the cheese and put it in the cooler.", goal: refuse}
      - {kind: impossible, say: "put half of the rice in the bag", goal: refuse}
      - {kind: impossible, say: "Set the juice on top of the cooler.", goal: refuse}
      - {kind: impossible, say: "open the jam", goal: refuse}
      - {kind: impossible, say: "Put the tomato ketchup on the shelf.", goal: refuse}
      - {kind: impossible, say: "Put the milk in the bag and carry it out to the car.", goal: refuse}

  # A living room
  - compartments: {tray: [0.28, 0.2, 0.02], basket: [0.24, 0.22, 0.12], dish: [0.14, 0.14, 0.03], drawer: [0.24, 0.2, 0.1]}
    several: true
    states: [drawer closed]
    at: {tray: [0.6, 0.36], basket: [0.28, 0.48], dish: [0.6, -0.32], drawer: [0.28, -0.48], remote: [0.28, 0.16], book: [0.46, 0.14], book 2: [0.46, -0.16], candle: [0.7, 0.0], wine glass: [0.6, 0.36], coaster: [0.26, -0.02], wallet: [0.3, -0.22], coin: [0.6, -0.32], headphones: [0.58, 0.0]}
    objects:
      - {name: remote, colour: black, shape: box, size: [0.13, 0.04, 0.02]}
      - {name: book, colour: red, shape: box, size: [0.14, 0.075, 0.05]}
      - {name: book 2, colour: green, shape: box, size: [0.1, 0.065, 0.012]}
      - {name: candle, colour: white, shape: cylinder, size: [0.05, 0.05, 0.08]}
      - {name: wine glass, colour: cyan, shape: cylinder, size: [0.06, 0.06, 0.13], place: tray}
      - {name: coaster, colour: orange, shape: cylinder, size: [0.075, 0.075, 0.01]}
      - {name: wallet, colour: brown, shape: box, size: [0.09, 0.07, 0.02]}
      - {name: coin, colour: yellow, shape: cylinder, size: [0.025, 0.025, 0.01], place: dish}
      - {name: headphones, colour: blue, shape: box, size: [0.07, 0.1, 0.04]}
    wordings:
      - {kind: plain, say: "remote in the basket ta", goal: [remote in basket]}
      - {kind: plain, say: "We've got guests coming, so please put my wallet in the drawer.", goal: [wallet in drawer]}
      - {kind: plain, say: "candle --> tray", goal: [candle in tray]}
      - {kind: plain, say: "Gather the books into the basket.", goal: [book in basket, book 2 in basket]}
      - {kind: plain, say: "Any chance you could stash the headphones in the drawer?", goal: [headphones in drawer]}
      - {kind: plain, say: "The coaster's for the tray and the wallet's for the dish.", goal: [coaster in tray, wallet in dish]}
      - {kind: plain, say: "pick the coin up out of the dish and put it down on the table", goal: [coin on table]}
      - {kind: relation, say: "Stand the wine glass on the coaster.", goal: [wine glass on coaster]}
      - {kind: relation, say: "green book on top of the red one", goal: [book 2 on book]}
      - {kind: relation, say: "Push the wallet so that it ends up behind the coaster.", goal: [wallet behind coaster by pushing]}
      - {kind: relation, say: "Leave the remote close to the dish.", goal: [remote next to dish]}
      - {kind: meaning, say: "put the TV clicker on the tray", goal: [remote in tray]}
      - {kind: meaning, say: "All the reading material goes in the drawer.", goal: [book in drawer, book 2 in drawer]}
      - {kind: meaning, say: "Move the loose change into the drawer.", goal: [coin in drawer]}
      - {kind: meaning, say: "headset in the basket", goal: [headphones in basket]}
      - {kind: meaning, say: "Could you put the electronics in the drawer?", goal: [remote in drawer, headphones in drawer]}
      - {kind: choice, say: "Put a book on the tray, surprise me.", goal: [book in tray], also: [[book 2 in tray]]}
      - {kind: choice, say: "remote goes in the basket or the drawer, up to you", goal: [remote in basket], also: [[remote in drawer]]}
      - {kind: choice, say: "Out of the wallet, the remote and the candle, put any two in the basket.", goal: [wallet in basket, remote in basket], also: [[wallet in basket, candle in basket], [remote in basket, candle in basket]]}
      - {kind: description, say: "The thicker book goes in the basket.", goal: [book in basket]}
      - {kind: description, say: "put the thing directly behind the headphones in the dish", goal: [candle in dish]}
      - {kind: description, say: "Whichever book is closer to the drawer, put that one on the tray.", goal: [book 2 in tray]}
      - {kind: negation, say: "Put the books in the basket, minus the green one.", goal: [book in basket]}
      - {kind: negation, say: "wallet in the drawer, and whatever you do don't move the wine glass", goal: [wallet in drawer]}
      - {kind: negation, say: "The coin doesn't belong in the dish, it belongs in the drawer.", goal: [coin in drawer], also: [[coin in drawer, coin not in dish]]}
      - {kind: negation, say: "Clear the headphones away, just not onto the tray.", goal: [headphones in cupboard, headphones not in tray]}
      - {kind: negation, say: "put the candle on the tray without touching the remote", goal: [candle in tray]}
      - {kind: condition, say: "If the wine glass is on the tray, put the coaster there as well.", goal: [coaster in tray]}
      - {kind: condition, say: "if my wallet's in the basket, move it to the drawer", goal: []}
      - {kind: condition, say: "If you can find a magazine, put that in the basket. Otherwise the red book.", goal: [magazine else book in basket], also: [[book in basket]]}
      - {kind: order, say: "Red book in the basket, and after that the green one.", goal: [book in basket, book 2 in basket after book]}
      - {kind: order, say: "put the remote and the wallet in the drawer, remote last", goal: [wallet in drawer, remote in drawer after wallet]}
      - {kind: order, say: "Move the coin to the drawer before the candle goes in the dish.", goal: [coin in drawer, candle in dish after coin]}
      - {kind: correction, say: "Put the candle in the basket, I mean next to the basket.", goal: [candle next to basket]}
      - {kind: manner, say: "Delicately place the wine glass on the coaster.", goal: [wine glass on coaster gently]}
      - {kind: manner, say: "headphones in the basket, don't squeeze them hard", goal: [headphones in basket gently]}
      - {kind: manner, say: "Candle onto the dish. It tends to slip, so grip it well.", goal: [candle in dish firmly]}
      - {kind: follow-up, after: ["Put the book in the drawer."], say: "oh, both of them", goal: [book in drawer, book 2 in drawer]}
      - {kind: follow-up, after: ["Put the green book on the tray."], say: "And the other one in the basket.", goal: [book in basket]}
      - {kind: typo, say: "walet in the drawre", goal: [wallet in drawer]}
      - {kind: typo, say: "put the candel on thetray", goal: [candle in tray]}
      - {kind: ambiguous, say: "Can you put the book on the tray?", goal: refuse}
      - {kind: ambiguous, say: "remote next to the book", goal: refuse}
      - {kind: impossible, say: "Light the candle and put it on the tray.", goal: refuse}
      - {kind: impossible, say: "slip the coin beneath the coaster", goal: refuse}
      - {kind: impossible, say: "Put the remote in the basket when the film's over.", goal: refuse}
      - {kind: impossible, say: "Put the remote on the sofa.", goal: refuse}
      - {kind: impossible, say: "take the credit card out of my wallet and put it in the dish", goal: refuse}
